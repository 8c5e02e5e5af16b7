#include "jvm/unreturned_loans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "model/text.hpp"

namespace leakgate::jvm {
namespace {

std::string Explain(const Loan& loan) {
  switch (loan.resource) {
    case Resource::kGlobalReference:
      return "A global reference was never deleted, and is stored nowhere. Call DeleteGlobalRef.";
    case Resource::kWeakReference:
      return "A weak reference was never deleted, and is stored nowhere. Call DeleteWeakGlobalRef.";
    case Resource::kStringCharacters:
      return fmt::format("A string's characters were never released. Call Release{}.",
                         std::string_view(loan.function).substr(3));
    case Resource::kArrayElements:
      return fmt::format(
          "An array's elements were never released. Call Release{} with 0 or JNI_ABORT: "
          "JNI_COMMIT does not release.",
          std::string_view(loan.function).substr(3));
    case Resource::kArrayCritical:
    case Resource::kStringCritical:
      return fmt::format(
          "A critical section was left open, which can block the collector. Call Release{}.",
          std::string_view(loan.function).substr(3));
    case Resource::kMonitor:
      return "A monitor was entered and never left. Call MonitorExit.";
    case Resource::kLocalFrame:
      return "A local frame was pushed and never popped. Call PopLocalFrame.";
    case Resource::kLocalReference:
      return fmt::format(
          "More than {} local references piled up on an attached thread, where no return to Java "
          "frees them. Call DeleteLocalRef, or use PushLocalFrame.",
          kMostLocalReferences);
    case Resource::kAttachment:
      break;
  }
  return "The thread ended while it was attached to the JVM. Call DetachCurrentThread.";
}

bool IsLeaked(const Loan& loan, const runtime::ScanRequest& request) {
  if (!BelongsToThread(loan.resource)) {
    return std::binary_search(request.watched.begin(), request.watched.end(), loan.handle.value());
  }
  if (loan.abandoned || loan.taken_back || loan.resource == Resource::kLocalReference) return true;
  // A thread that is at work may still give it back.
  return loan.tid == ThisTid() ||
         std::any_of(request.idle_threads.begin(), request.idle_threads.end(),
                     [&](const runtime::IdleThread& idle) { return idle.tid == loan.tid; });
}

// Code that caches a method's id must keep the class loaded. Often nothing reads that reference
// again, so the optimiser removes its variable.
bool PinsClassOnce(const Loan& loan, check::StackNames& names) {
  if (!loan.is_to_class) return false;
  const model::Stack& frames = names.Frames(loan.origin.stack);
  return std::any_of(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return model::StartsWith(frame.function, "JNI_OnLoad") ||
           model::EndsWith(frame.function, ".<clinit>");
  });
}

template <typename Predicate>
void EraseIf(std::vector<Loan>& loans, Predicate predicate) {
  loans.erase(std::remove_if(loans.begin(), loans.end(), predicate), loans.end());
}

std::unordered_set<std::uint64_t> SerialsOf(const std::vector<Loan>& loans) {
  std::unordered_set<std::uint64_t> serials;
  for (const Loan& loan : loans) serials.insert(loan.serial);
  return serials;
}

void WatchValuesOf(const std::vector<Loan>& loans,
                   runtime::MappedVector<runtime::Address>& values) {
  for (const Loan& loan : loans) {
    if (!BelongsToThread(loan.resource)) values.Append(loan.handle.value());
  }
  std::sort(values.begin(), values.end());
  values.Erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

UnreturnedLoans::UnreturnedLoans(check::Inspector& inspector, const check::Window* window)
    : inspector_(inspector), window_(window) {
  Ledger::Get().ForEach([this](const Loan& loan) {
    if (IsInQuestion(loan)) loans_.push_back(loan);
  });
  DropFewLocalReferences();
}

bool UnreturnedLoans::IsInQuestion(const Loan& loan) const {
  if (loan.is_reported || (loan.resource == Resource::kAttachment && !loan.abandoned)) return false;
  if (window_ != nullptr) return inspector_.scopes.Holds(*window_, loan.origin.context);
  const model::ScopeResult& scope = inspector_.scopes.Of(loan.origin.context).result;
  // What main took on this thread, it can still give back after the tests.
  const bool still_mains =
      scope.kind == model::ScopeKind::kStartup && BelongsToThread(loan.resource) && !loan.abandoned;
  return scope.status == model::CheckStatus::kChecked && !still_mains &&
         loan.resource != Resource::kLocalReference;
}

void UnreturnedLoans::DropFewLocalReferences() {
  std::map<pid_t, std::size_t> counts;
  for (const Loan& loan : loans_) {
    if (loan.resource == Resource::kLocalReference) ++counts[loan.tid];
  }
  EraseIf(loans_, [&counts](const Loan& loan) {
    return loan.resource == Resource::kLocalReference && counts[loan.tid] <= kMostLocalReferences;
  });
}

bool UnreturnedLoans::AnyIsOnAnotherThread() const {
  return std::any_of(loans_.begin(), loans_.end(), [](const Loan& loan) {
    return BelongsToThread(loan.resource) && !loan.abandoned && loan.tid != ThisTid();
  });
}

std::vector<Loan> UnreturnedLoans::StillOut() const {
  std::vector<Loan> out;
  if (loans_.empty()) return out;
  const std::unordered_set<std::uint64_t> serials = SerialsOf(loans_);
  Ledger::Get().ForEach([&](const Loan& loan) {
    if (serials.count(loan.serial) != 0) out.push_back(loan);
  });
  return out;
}

void UnreturnedLoans::Watch(runtime::ScanRequest& request) const {
  WatchValuesOf(loans_, request.watched);
}

void UnreturnedLoans::UnwatchReturned(runtime::ScanRequest& request) const {
  runtime::MappedVector<runtime::Address> out;
  WatchValuesOf(StillOut(), out);
  request.watched.EraseIf([&out](runtime::Address value) {
    return !std::binary_search(out.begin(), out.end(), value);
  });
}

void UnreturnedLoans::Report(const runtime::ScanRequest& request,
                             std::vector<check::ScopeFindings>& findings) {
  loans_ = StillOut();
  EraseIf(loans_, [&request](const Loan& loan) { return !IsLeaked(loan, request); });
  DropFewLocalReferences();
  if (loans_.empty()) return;
  const std::unordered_set<std::uint64_t> serials = SerialsOf(loans_);
  Ledger::Get().ForEach([&](Loan& loan) { loan.is_reported |= serials.count(loan.serial) != 0; });

  std::map<std::tuple<runtime::ContextId, runtime::StackId, std::string_view>, model::Finding>
      by_origin;
  for (const Loan& loan : loans_) {
    if (PinsClassOnce(loan, inspector_.names)) continue;
    const auto [place, is_new] =
        by_origin.try_emplace({loan.origin.context, loan.origin.stack, loan.function});
    model::Finding& finding = place->second;
    if (is_new) {
      finding = inspector_.FindingFrom(model::Kind::kJni, loan.origin);
      if (!finding.frames.empty()) {
        model::Frame& entry = finding.frames.front().Edit();
        entry.function = entry.symbol = loan.function;
      }
      finding.notes.insert(finding.notes.begin(), Explain(loan));
    }
    ++finding.total.blocks;
  }
  for (auto& [origin, finding] : by_origin) {
    if (inspector_.suppressions.Match(finding.frames, finding.kind) != model::Suppressed::kNo) {
      continue;
    }
    check::Scope* scope = &inspector_.scopes.Of(std::get<0>(origin));
    auto place = std::find_if(findings.begin(), findings.end(),
                              [scope](const auto& each) { return each.scope == scope; });
    if (place == findings.end()) place = findings.insert(place, {scope, {}});
    place->findings.push_back(std::move(finding));
  }
}

}  // namespace leakgate::jvm
