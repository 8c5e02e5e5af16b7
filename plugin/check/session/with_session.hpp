#pragma once

#include <mutex>
#include <type_traits>

#include "check/inspect/internal_work.hpp"
#include "check/session/session.hpp"

namespace leakgate::check {

// Calls action(session) inside an InternalWork and under the session's mutex. In a forked child it
// does nothing, and returns a default value.
template <typename Action>
std::invoke_result_t<Action, Session&> WithSession(Action action) {
  const InternalWork work;
  Session& session = Session::Get();
  if (session.IsInForkedChild()) return std::invoke_result_t<Action, Session&>();
  const std::scoped_lock lock(session.mutex());
  return action(session);
}

}  // namespace leakgate::check
