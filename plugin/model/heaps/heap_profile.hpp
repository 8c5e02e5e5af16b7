#pragma once

#include "model/heaps/object_graph.hpp"
#include "model/profiles/profile.hpp"

namespace leakgate::model {

// Adds a group for the objects of each class on each path. Its stack is the class and then the
// path, from the objects' holder to the root. Every object is in one group, with its own size.
void AddObjects(ObjectGraph graph, Profile& profile);

}  // namespace leakgate::model
