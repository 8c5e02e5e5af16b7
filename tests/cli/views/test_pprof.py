"""Go's pprof reads our profile.proto of a real tcmalloc profile, and agrees with top."""

import os
import re

from workspace import Workspace

PROGRAM = """
#include <stdlib.h>
void* volatile kept;
void Page(int size) { kept = calloc(size, 1); }
void Row() { kept = malloc(320); }
void Walk(int depth) { if (depth > 0) Walk(depth - 1); else kept = malloc(2048); }
void Scratch() { free(kept = malloc(1024)); }
void Serve() { Page(4096); Row(); Scratch(); }
int main(int, char** arguments) {
  for (int round = atoi(arguments[1]); round > 0; --round) { Serve(); Walk(3); Page(64); }
}
"""
FUNCTIONS = ("Page", "Row", "Walk", "Scratch", "Serve", "main")
MEASURES = ("inuse_space", "inuse_objects", "alloc_space", "alloc_objects")


def figures(table: str) -> dict[str, tuple[int, int]]:
    """The flat and cumulative columns of the program's own functions."""
    rows = re.findall(r"^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+% +(\w+)$", table, re.MULTILINE)
    return {name: (int(flat), int(cum)) for flat, cum, name in rows
            if name in FUNCTIONS and int(cum) > 0}


class PprofTest(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.tool(os.environ.get("CXX", "c++"), "-gdwarf-4", "-O0", "-o", "app",
                  self.write("app.cpp", PROGRAM))

    def test_go_pprof_agrees_on_what_we_write(self) -> None:
        self.tool("env", "LD_PRELOAD=libtcmalloc.so.4", "HEAPPROFILE=app", "./app", "300")
        dump = "app.0001.heap"
        self.leakgate("report", dump, "-o", "out.pb.gz")
        for measure in MEASURES:
            ours = figures(self.leakgate("top", dump, f"--{measure}"))
            self.assertIn("Page", ours)
            self.assertEqual(ours, figures(self.tool(
                "go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", f"-{measure}",
                "out.pb.gz")))
