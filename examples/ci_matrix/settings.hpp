#pragma once

#include <string>

// The value in a line such as `colour=blue`, or an empty text.
std::string ValueOf(const std::string& line);

// Whether the line is a comment.
bool IsComment(const std::string& line);
