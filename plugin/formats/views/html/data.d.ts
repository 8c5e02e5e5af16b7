// What html_writer.cpp puts into the page.

interface Frame {
  name: string;
  shortName: string;
  place: string;
  module: string;
  source?: { first: number; line: number; lines: string[] };
}

interface ListedStack {
  /** Indexes into LeakReport.frames, innermost first. */
  frames: number[];
  /** The frame to point a reviewer to. */
  site?: number;
}

interface Occurrence extends ListedStack {
  test: string;
  text: string;
  fails: boolean;
}

interface Group extends ListedStack {
  fingerprint: string;
  kind: string;
  /** Empty for a stack of a dump. */
  status: string;
  tone: 'bad' | 'neutral' | 'accepted' | 'good';
  size: string;
  culprit: string;
  entry: string;
  remarks: string[];
  occurrences: Occurrence[];
}

interface Stack {
  /** Bytes in use, blocks in use, bytes allocated and blocks allocated. */
  values: number[];
  frames: number[];
}

interface LeakReport {
  inputs: string;
  /** The gate's, for test reports. */
  verdict?: { text: string; passes: boolean };
  headline: string;
  background: string[];
  problems: string[];
  warnings: string[];
  isRun: boolean;
  isDifference: boolean;
  hasAllocated: boolean;
  /** An index into Stack.values. */
  measure: number;
  groups: Group[];
  tests: { name: string; checked: boolean; reason: string }[];
  fixed: { fingerprint: string; functions: string[] }[];
  stacks: Stack[];
  /** The values of the stacks that were left out, added up. */
  smallerStacks: number[];
  frames: Frame[];
}
