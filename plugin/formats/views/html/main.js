/* global element, button, byId, appendInPages, FlameGraph, causeCard, testCard, testsOf */

const PAGE_SIZE = 100;

/**
 * @param {LeakReport} report
 * @returns {void}
 */
function showHeader(report) {
  const { verdict, headline } = report;
  const heading = verdict ? verdict.text : headline;
  document.title = `leakgate: ${heading}`;
  byId('inputs').textContent = report.inputs;
  byId('title').textContent = heading;
  if (verdict) {
    byId('title').className = `verdict ${verdict.passes ? 'good' : 'bad'}`;
    byId('headline').textContent = headline;
  }
  byId('background').append(...report.background.join(' ').split('`')
    .map((part, index) => (index % 2 ? element('code', '', part) : part)));
  /** @type {(tone: string, title: string, lines: string[]) => void} */
  const showMessages = (tone, title, lines) => {
    if (lines.length === 0) return;
    const list = element('ul', '');
    appendInPages(list, lines, PAGE_SIZE, (line) => element('li', '', line));
    byId('messages').append(element('div', `message ${tone}`, element('strong', '', title), list));
  };
  showMessages('bad', 'This evidence cannot be trusted', report.problems);
  showMessages('accepted', 'Warnings', report.warnings);

  byId('fixed-section').hidden = report.fixed.length === 0;
  appendInPages(byId('fixed'), report.fixed, PAGE_SIZE, ({ functions, fingerprint }) =>
    element('li', '', element('code', '', `${functions.join(' \u2190 ')} [${fingerprint}]`)));
}

/**
 * @param {LeakReport} report
 * @returns {FlameGraph}
 */
function showFlameGraph(report) {
  const graph = new FlameGraph(report, byId('flame'), byId('flame-caption'),
    /** @type {HTMLButtonElement} */ (byId('reset-zoom')));
  const measure = /** @type {HTMLSelectElement} */ (byId('measure'));
  const inverted = /** @type {HTMLInputElement} */ (byId('inverted'));
  const names = report.hasAllocated ?
    ['Bytes in use', 'Blocks in use', 'Bytes allocated', 'Blocks allocated'] : ['Bytes', 'Blocks'];
  measure.append(...names.map((name) => new Option(name)));
  // Descriptors, threads and JNI references have no size.
  const sized = report.stacks.some(({ values }) => values[report.measure] !== 0);
  measure.selectedIndex = sized ? report.measure : report.measure | 1;
  const draw = () => graph.show(measure.selectedIndex, inverted.checked);
  measure.addEventListener('change', draw);
  inverted.addEventListener('change', draw);
  draw();
  byId('flame-section').hidden = !report.stacks.some(({ values }) => values.some(Boolean));
  return graph;
}

/** The list of causes or of tests, narrowed by the search and the chosen status. */
class FindingList {
  /** @param {LeakReport} report */
  constructor(report) {
    this.report = report;
    this.tests = testsOf(report);
    this.byTest = false;
    this.status = '';
    this.query = '';
    /** @type {boolean[]} */
    this.frameMatches = [];
    byId('by-test').hidden = !report.isRun;
    byId('by-cause').textContent = report.isRun ? 'By cause' : 'By stack';
    byId('by-cause').addEventListener('click', () => this.choose(false, ''));
    byId('by-test').addEventListener('click', () => this.choose(true, ''));
  }

  /**
   * @param {string} text
   * @returns {Set<string>} The short names of the frames that match.
   */
  search(text) {
    this.query = text.trim().toLowerCase();
    const { frames } = this.report;
    this.frameMatches = frames.map(({ name, shortName, place, module }) =>
      [name, shortName, place, module.slice(module.lastIndexOf('/') + 1)]
        .some((part) => this.matches(part)));
    this.draw();
    const found = frames.filter((frame, index) => this.query && this.frameMatches[index]);
    return new Set(found.map(({ shortName }) => shortName));
  }

  /**
   * @param {boolean} byTest
   * @param {string} status Empty for all.
   * @returns {void}
   */
  choose(byTest, status) {
    this.byTest = byTest;
    this.status = status;
    this.draw();
  }

  /**
   * @param {string} text
   * @returns {boolean}
   */
  matches(text) {
    return text.toLowerCase().includes(this.query);
  }

  /**
   * @param {Group} group
   * @returns {boolean}
   */
  causeMatches(group) {
    return group.frames.some((frame) => this.frameMatches[frame]) ||
      [group.fingerprint, group.kind, group.entry, ...group.remarks]
        .some((text) => this.matches(text));
  }

  /** @returns {void} */
  draw() {
    byId('by-cause').setAttribute('aria-pressed', String(!this.byTest));
    byId('by-test').setAttribute('aria-pressed', String(this.byTest));
    if (this.byTest) {
      const tests = this.tests.filter(({ name, findings }) =>
        this.matches(name) || findings.some(({ group }) => this.causeMatches(group)));
      this.drawItems(tests, this.tests.length, (test) => testCard(this.report, test));
      return;
    }
    const groups = this.report.groups.filter((group) =>
      this.causeMatches(group) || group.occurrences.some(({ test }) => this.matches(test)));
    let drawn = 0;
    this.drawItems(groups, this.report.groups.length,
      (group) => causeCard(this.report, group, drawn++ === 0));
  }

  /**
   * @template {{status: string}} Item
   * @param {Item[]} found
   * @param {number} total
   * @param {(item: Item) => Node} render
   * @returns {void}
   */
  drawItems(found, total, render) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { status } of found) counts.set(status, (counts.get(status) || 0) + 1);
    if (!counts.has(this.status)) counts.set(this.status, 0);
    counts.delete('');
    byId('statuses').replaceChildren(...[...counts].map(([status, count]) => {
      const chosen = status === this.status;
      const chip = button('', () => this.choose(this.byTest, chosen ? '' : status),
        `${count} ${status}`);
      chip.setAttribute('aria-pressed', String(chosen));
      return chip;
    }));

    const items = found.filter(({ status }) => !this.status || status === this.status);
    byId('count').textContent = `${items.length} of ${total}`;
    const list = byId('list');
    list.replaceChildren();
    if (items.length === 0) list.append(element('p', 'quiet', total ? 'No match.' : 'None.'));
    appendInPages(list, items, PAGE_SIZE, render);
  }
}

/** @returns {void} */
function main() {
  /** @type {LeakReport} */
  const report = JSON.parse(byId('data').textContent || '');
  showHeader(report);
  // A dump is read from its flame graph, and a test run from its findings.
  if (report.isRun) byId('main').append(byId('flame-section'));
  const graph = showFlameGraph(report);
  const list = new FindingList(report);
  const search = /** @type {HTMLInputElement} */ (byId('search'));
  const applySearch = () => graph.highlight(list.search(search.value));
  search.addEventListener('input', applySearch);
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || document.activeElement === search) return;
    event.preventDefault();
    search.focus();
  });
  applySearch();
}

main();
