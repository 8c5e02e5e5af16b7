// An object's dominators are the objects that lie on every path from the roots to it. Each of them
// retains it: without that one, it would be collected.
#pragma once

#include "model/heaps/object_graph.hpp"

namespace leakgate::model {

// The reachable objects by rank. Rank 0 stands for all roots, and a dominator has a lower rank than
// the objects that it retains.
struct DominatorTree {
  Column object;
  Column dominator;  // The rank of the nearest one.
};

// The roots are the targets of object 0. It takes the references over, to free them early.
DominatorTree FindDominators(Column first_target, Column targets);

}  // namespace leakgate::model
