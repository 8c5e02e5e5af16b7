#pragma once

#include "model/processes/watch.hpp"

namespace leakgate::model {

// Revises the verdicts on a JVM, so that growth is left only where the program has caused it.
void JudgeJvm(WatchedProcess& process, const WatchLimits& limits);

}  // namespace leakgate::model
