#pragma once

// Scanning: which blocks does nothing point to?

#include "runtime/basics.hpp"

// `Scan` answers a `ScanRequest` with a `ScanResult`. It stops the other threads itself, and passes
// over each `IdleThread`. A block is lost only if it `CanBeFinding` and the result has no `Doubt`.
// The result also has each `Edge` between lost blocks, and on request the `HolderLink` and the
// `Root` that reached each other block.
#include "runtime/scan/roots.hpp"
#include "runtime/scan/scan.hpp"

// The runtime cannot read debug data. So its caller proves the `StorageKind` of a stack's blocks,
// and tells it by `SettleStorageKind`. `Container` names the layouts that it knows, which it finds
// from a `Step`.
#include "runtime/scan/container_layouts.hpp"
#include "runtime/scan/storage_kinds.hpp"

// More roots: `DeclareRoot` and `WithdrawRoot`.
#include "runtime/scan/declared_roots.hpp"

// The program may unmap or protect any page. Read its memory only through a `MemoryReader`, or ask
// `CanRead` first.
#include "runtime/process/memory_reader.hpp"
