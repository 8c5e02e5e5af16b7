#include "formats/stored/json_document.hpp"

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "formats/io/printable.hpp"
#include "formats/stored/json_fields.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kDeepest = 100;

// Unlike the library's own, it refuses a member that comes twice: the second would hide the first.
class Builder final : public nlohmann::json_sax<Json> {
 public:
  Builder(Json& root, const std::string& text, const std::string& file_name,
          const std::string& noun)
      : member_(&root), text_(text), file_name_(file_name), subject_("the " + noun) {}

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(number_integer_t value) override { return Add(value); }
  bool number_unsigned(number_unsigned_t value) override { return Add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return Add(value); }
  bool string(string_t& value) override { return Add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return Open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return Open(Json::value_t::array); }
  bool end_object() override { return end_array(); }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    const auto [member, is_new] = open_.back()->get_ref<Json::object_t&>().emplace(name, nullptr);
    if (!is_new) Reject("has \"" + Printable(name.substr(0, 200)) + "\" twice in one object");
    member_ = &member->second;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (dynamic_cast<const Json::out_of_range*>(&error) != nullptr) {
      Reject("holds a number that is too large");
    }
    const std::string_view before = text_.substr(0, position == 0 ? 0 : position - 1);
    const std::size_t line = 1 + std::count(before.begin(), before.end(), '\n');
    std::string_view cause = error.what();
    cause = cause.substr(std::min(cause.find("syntax error"), cause.size()), 200);
    std::string fault = " is not valid JSON: " + Printable(cause);
    if (position > text_.size()) {
      fault = " is cut short";
    } else if (model::StartsWithAny(text_.substr(before.rfind('\n') + 1, 7),
                                    {"<<<<<<<", "=======", ">>>>>>>"})) {
      fault = " has an unresolved merge conflict";
    }
    throw model::InputError(file_name_, line, subject_ + fault);
  }

  [[noreturn]] void Reject(const std::string& fault) const {
    throw model::InputError(file_name_ + ": " + subject_ + " " + fault);
  }

 private:
  Json& NextPlace() {
    return !open_.empty() && open_.back()->is_array() ? open_.back()->emplace_back() : *member_;
  }

  bool Add(Json value) {
    NextPlace() = std::move(value);
    return true;
  }

  bool Open(Json::value_t type) {
    if (open_.size() == kDeepest) Reject("is nested too deeply");
    open_.push_back(&(NextPlace() = type));
    return true;
  }

  Json* member_;
  std::vector<Json*> open_;
  std::string_view text_;
  const std::string& file_name_;
  std::string subject_;
};

// NOLINTNEXTLINE(misc-no-recursion): no deeper than kDeepest.
void EmptyFromTheLeaves(Json& value) {
  if (!value.is_structured()) return;
  for (Json& child : value) EmptyFromTheLeaves(child);
  value.clear();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): iterating throws only over an invalid value.
JsonDocument::Root::~Root() { EmptyFromTheLeaves(value); }

JsonDocument::JsonDocument(const std::string& text, const std::string& file_name,
                           const std::string& noun, std::uint64_t newest_version) {
  Builder builder(root_.value, text, file_name, noun);
  if (model::Trim(text).empty()) builder.Reject("is empty");
  try {
    Json::sax_parse(text, &builder);
  } catch (const std::bad_alloc&) {
    EmptyFromTheLeaves(root_.value);
    builder.Reject("is too large to read: out of memory");
  }
  const auto format = root().find("format");
  if (format == root().end() || *format != "leakgate-" + noun) {
    throw model::InputError(file_name + ": not a leakgate " + noun +
                            R"(: it lacks "format": "leakgate-)" + noun + '"');
  }
  const JsonFields fields(root(), file_name, "the file");
  const std::uint64_t version = fields.Count("version");
  if (version == 0) fields.Reject("version", "must be at least 1");
  if (version > newest_version) {
    builder.Reject("has format version " + std::to_string(version) +
                   ", which is newer than leakgate " LEAKGATE_VERSION
                   " can read; upgrade leakgate");
  }
}

}  // namespace leakgate::formats
