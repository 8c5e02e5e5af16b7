#pragma once

#include <string>
#include <vector>

#include "formats/views/view.hpp"

// What the views say about a group of Java objects.
namespace leakgate::formats {

// "+5,000 Listener objects, retaining +5,280,000 bytes"
std::string TitleOfObjects(const View& view, const model::Group& group);

// What they retain, and whether their path is the only one.
std::vector<std::string> RemarksOnObjects(const View& view, const model::Group& group);

// How many objects are in the total and in no group. Empty if there are none.
std::string DescribeUnheldObjects(const View& view);

}  // namespace leakgate::formats
