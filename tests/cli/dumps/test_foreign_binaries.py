"""Dumps laid out over cross-compiled libraries, against addr2line."""

import re
import struct
import unittest
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paths import LEAKGATE
from scratch_folder import FolderTest

SOURCE = """
void* Allocate(unsigned size);
static inline void* Reserve(unsigned size) {
  char* block = Allocate(size + 1);
  return block + 1;
}
void* Decode(unsigned size) {
  char* frame = Reserve(size * 3);
  frame[0] = 1;
  frame[1] = *(char*)Allocate(7);
  return frame;
}
"""
PAGE = 4096
ARM32 = "armv7a-linux-gnueabihf -mthumb"
ARM64 = "aarch64-linux-gnu"
Place = tuple[str, int]  # Function and line.


@dataclass
class Library:
    path: Path
    addresses: list[int]  # Every second byte of Decode.
    segments: list[tuple[int, int, int, bool]]  # Offset, address, size, and whether it is code.

    def maps(self, base: int, name: str, start: int = 0) -> str:
        """The lines that the kernel shows once the library is loaded at `base`."""
        return "".join(
            f"{base + address // PAGE * PAGE:x}-{base - (-(address + size) // PAGE) * PAGE:x} "
            f"r-{'x' if is_code else '-'}p {start + offset // PAGE * PAGE:08x} fd:01 42  {name}\n"
            for offset, address, size, is_code in self.segments)


def android_dump(addresses: list[int], maps: str) -> str:
    """Sizes fall, so that the groups come out in the order of the addresses."""
    sizes = range(len(addresses), 0, -1)
    records = "".join(f"z 1  sz {n}  num 1  bt {a:x}\n" for n, a in zip(sizes, addresses))
    return f"Android Native Heap Dump v1.2\nTotal memory: {sum(sizes)}\n{records}MAPS\n{maps}END\n"


def places(report: Any) -> list[list[Place]]:
    return [[(f["function"], f["line"]) for f in group["frames"]] for group in report["groups"]]


class ForeignBinaries(FolderTest):
    def build(self, target: str, name: str) -> Library:
        path = self.write(name, "")
        self.call("clang", "-target", *target.split(), "-O2", "-gdwarf-4", "-shared", "-fPIC",
                  "-nostdlib", "-fuse-ld=lld", self.write("codec.c", SOURCE),
                  "-o", path)
        listing = self.call("readelf", "-lsW", path).stdout
        loads = re.findall(r"LOAD +(\S+) +(\S+) +\S+ +(\S+) +\S+ (...)", listing)
        value, size = re.findall(r": (\w+) +(\d+) FUNC.* Decode", listing)[0]
        start = int(value, 16) & ~1
        return Library(path, list(range(start, start + int(size), 2)),
                       [(int(o, 16), int(a, 16), int(s, 16), "E" in f) for o, a, s, f in loads])

    def addr2line(self, path: Path, addresses: list[int]) -> list[list[Place]]:
        text = self.call("addr2line", "-afie", path, *map(hex, addresses)).stdout
        found = [
            [(function, int(line.replace("?", "0")))
             for function, line in re.findall(r"^(\w+)\n.*:(\d+|\?)", part, re.MULTILINE)]
            for part in re.split(r"^0x\w+\n", text, flags=re.MULTILINE)[1:]]
        self.assertIn([("Reserve", 4), ("Decode", 8)], found)
        return found

    def test_every_processor_resolves_to_the_lines_of_addr2line(self) -> None:
        for target, base in ((ARM32, 0xB5000000), (ARM64, 0x7A12340000),
                             ("i686-linux-gnu", 1 << 30), ("powerpc-linux-gnu", 1 << 28)):
            with self.subTest(target):
                library = self.build(target, "sysroot/system/lib/libcodec.so")
                maps = library.maps(base, "/system/lib/libcodec.so")
                dump = self.write("dump", android_dump([base + a for a in library.addresses], maps))
                report = self.json("report", dump, "--symbols", "sysroot")
                self.assertEqual(places(report), self.addr2line(library.path, library.addresses))
                self.assertEqual(report["warnings"], [])

    def test_return_addresses_step_back_into_the_call_in_thumb_code_too(self) -> None:
        library = self.build(ARM32, "libcodec.so")
        base, count = 0x40000000, len(library.addresses)
        records = "".join(f"1: {count - i} [0: 0] @ {base + address + 2 + 1:#x}\n"
                          for i, address in enumerate(library.addresses))
        dump = self.write("dump", f"heap profile: 0: 0 [0: 0] @ heapprofile\n{records}"
                                  f"MAPPED_LIBRARIES:\n{library.maps(base, str(library.path))}")
        self.assertEqual(places(self.json("report", dump)),
                         self.addr2line(library.path, library.addresses))

    def test_the_right_build_is_picked_from_a_tree_of_several(self) -> None:
        self.build(ARM64, "out/arm64-v8a/libcodec.so")
        library = self.build(ARM32, "out/unstripped/armeabi-v7a/libcodec.so")
        self.build(f"{ARM32} -s", "out/stripped/lib/arm/libcodec.so")
        base = 0xB5000000
        dump = self.write("dump", android_dump(
            [base + a for a in library.addresses], library.maps(base, "/data/lib/arm/libcodec.so")))
        self.assertEqual(places(self.json("report", dump, "--symbols", "out")),
                         self.addr2line(library.path, library.addresses))

    def pack(self, library: Path, name: str) -> int:
        """Writes an APK as zipalign does, and returns where the library starts in it."""
        with zipfile.ZipFile(self.write(name, ""), "w") as apk:
            apk.writestr("classes.dex", "dex" * 5000, zipfile.ZIP_DEFLATED)
            entry = zipfile.ZipInfo("lib/arm64-v8a/libcodec.so")
            assert apk.fp is not None
            unpadded = apk.fp.tell() + 30 + len(entry.filename) + 4
            padding = -unpadded % PAGE
            entry.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
            apk.writestr(entry, library.read_bytes())
            entry.extra = b""  # The central directory has no padding.
        return unpadded + padding

    def test_a_library_inside_an_apk(self) -> None:
        library = self.build(f"{ARM64} -Wl,--build-id=0x1234", "obj/libcodec.so")
        stripped = self.build(f"{ARM64} -Wl,--build-id=0x1234 -s", "stripped.so")
        expected = self.addr2line(library.path, library.addresses)
        base = 0x7A12340000
        for packed, apk, folders in ((library.path, "a/base.apk", ["a"]),
                                     (stripped.path, "b/app-release.apk", ["b", "obj"])):
            with self.subTest(apk):
                maps = library.maps(base, "/data/app/demo-1/base.apk", self.pack(packed, apk))
                dump = self.write("dump", android_dump([base + a for a in library.addresses], maps))
                report = self.json("report", dump, *(f"--symbols={name}" for name in folders))
                self.assertEqual(places(report), expected)
                self.assertEqual(report["groups"][0]["frames"][0]["module"],
                                 "/data/app/demo-1/base.apk!/lib/arm64-v8a/libcodec.so")

    def test_without_the_binary_a_frame_is_its_module_and_offset(self) -> None:
        dump = android_dump([0x5234, 0x9999], "5000-6000 r-xp 00002000 fd:01 42  /lib/libgone.so\n")
        result = self.call(LEAKGATE, "top", "-", stdin=dump)
        self.assertIn("libgone.so+0x2234", result.stdout)
        self.assertIn("0x9999", result.stdout)
        self.assertIn("--symbols", result.stderr)
        refusal = self.call(LEAKGATE, "top", "-", "--symbols", "absent", stdin=dump, status=2)
        self.assertIn("--symbols absent: no such folder", refusal.stderr)


if __name__ == "__main__":
    unittest.main()
