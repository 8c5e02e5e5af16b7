#include "model/values/function_name.hpp"

#include <algorithm>
#include <cstddef>

#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::string_view kLambda = "{lambda}";

bool IsWordCharacter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// Given the text after `operator`, the length of the symbol: 2 for `<<`, 0 for ` new`.
std::size_t OperatorSymbolLength(std::string_view text) {
  if (StartsWithAny(text, {"<<=", ">>=", "<=>", "->*"})) return 3;
  if (StartsWithAny(text, {"()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                           "--", "->", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="})) {
    return 2;
  }
  return !text.empty() && Contains("+-*/%^&|~!=<>,", text.substr(0, 1)) ? 1 : 0;
}

// The length of the bracketed group that `text` starts with.
std::size_t GroupLength(std::string_view text) {
  int nesting = 0;
  int angles = 0;  // Counted only outside other brackets, where `<` may be a comparison.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(' || letter == '[' || letter == '{') {
      ++nesting;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      --nesting;
    } else if (nesting == 0 && letter == '<') {
      ++angles;
    } else if (nesting == 0 && letter == '>') {
      --angles;
    } else if (letter == 'o' && StartsWith(text.substr(at), "operator") &&
               !IsWordCharacter(text[at - 1])) {
      at += 7 + OperatorSymbolLength(text.substr(at + 8));
    }
    if (nesting <= 0 && angles <= 0) return at + 1;
  }
  return text.size();
}

// Reads a demangled signature from left to right and keeps only the qualified name.
class NameScanner {
 public:
  explicit NameScanner(std::string_view signature) : rest_(signature) {}

  std::string Scan() {
    while (!rest_.empty()) Step();
    return std::move(name_);
  }

 private:
  void Step() {
    const char next = rest_.front();
    if (IsWordCharacter(next)) {
      TakeWord();
    } else if (next == '(' || next == '<' || next == '[' || next == '{') {
      TakeGroup();
    } else if (StartsWith(rest_, "'lambda")) {
      rest_.remove_prefix(std::min(rest_.find('\'', 1), rest_.size() - 1) + 1);
      name_ += kLambda;
    } else if (next == ' ') {
      TakeSpace();
    } else if (next == '@') {
      rest_ = {};  // A symbol version, or `@plt`.
    } else {
      const char letter = Take(1).front();
      if (letter != '*' && letter != '&') name_ += letter;
    }
  }

  void TakeWord() {
    const auto* const end = std::find_if_not(rest_.begin(), rest_.end(), IsWordCharacter);
    const std::string_view word = Take(end - rest_.begin());
    if (word == "operator") {
      TakeOperator();
    } else if (StartsWith(word, "$_")) {
      name_ += kLambda;
    } else if (IsAnyOf(word, {"__cxx11", "__1", "__ndk1"}) && StartsWith(rest_, "::")) {
      Take(2);
    } else {
      name_ += word;
    }
  }

  void TakeOperator() {
    name_ += "operator";
    if (const std::size_t length = OperatorSymbolLength(rest_); length > 0) {
      name_ += Take(length);
      if (StartsWith(rest_, " <")) Take(1);
      return;
    }
    // `operator new[]`, or a conversion, whose type runs up to the parameters.
    while (!rest_.empty() && rest_.front() != '(') {
      if (rest_.front() == '<' || StartsWith(rest_, "[abi:")) {
        Take(GroupLength(rest_));
      } else {
        name_ += Take(1);
      }
    }
  }

  void TakeGroup() {
    const bool starts_component = name_.empty() || EndsWith(name_, "::");
    const std::string_view group = Take(GroupLength(rest_));
    if (!starts_component) return;
    if (IsAnyOf(group, {"(anonymous namespace)", "{anonymous}"})) {
      if (StartsWith(rest_, "::")) Take(2);
    } else if (StartsWithAny(group.substr(1), {"lambda", "anonymous", "unnamed"})) {
      name_ += kLambda;
    }
  }

  // A space comes before a qualifier or a clone's tag, or else it ends the return type.
  void TakeSpace() {
    Take(1);
    const auto* const end = std::find_if_not(rest_.begin(), rest_.end(), IsWordCharacter);
    const std::size_t length = end - rest_.begin();
    if (IsAnyOf(rest_.substr(0, length), {"const", "volatile", "noexcept"})) {
      Take(length);
    } else if (length > 0 || StartsWithAny(rest_, {"(anonymous namespace)", "{anonymous}"})) {
      name_.clear();
    }
  }

  std::string_view Take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  std::string name_;
};

// Removes each template argument that starts with `argument`, such as `, std::allocator<`.
void DropDefaultArgument(std::string& name, std::string_view argument) {
  for (std::size_t at = name.find(argument); at != std::string::npos;
       at = name.find(argument, at)) {
    const std::size_t open = at + argument.size() - 1;
    const std::size_t end = open + GroupLength(std::string_view(name).substr(open));
    const std::size_t next = name.find_first_not_of(' ', end);
    if (next != std::string::npos && name[next] == '>') {
      name.erase(at, next - at);
    } else {
      at = open;
    }
  }
}

}  // namespace

// Not every dot starts a suffix: Go and Rust have dots in their names.
std::string_view WithoutCloneSuffix(std::string_view name) {
  for (std::size_t dot = name.find('.', 1); dot != std::string_view::npos;
       dot = name.find('.', dot + 1)) {
    const std::string_view tag = name.substr(dot + 1, name.find('.', dot + 1) - dot - 1);
    const bool numbered = !tag.empty() && tag.find_first_not_of("0123456789") == std::string::npos;
    if (numbered || IsAnyOf(tag, {"cold", "constprop", "isra", "part", "__part", "lto_priv", "llvm",
                                  "localalias", "__uniq", "specialized", "resume", "actor"}))
      return name.substr(0, dot);
  }
  return name;
}

std::string BareName(std::string_view function) {
  if (StartsWith(function, kNamedTestBody)) return std::string(function);
  std::string name = NameScanner(function).Scan();
  if (StartsWith(name, ".")) name.erase(0, 1);  // An entry point on AIX.
  name.resize(WithoutCloneSuffix(name).size());
  if (Contains(name, kLambda)) {
    for (const std::string_view call : {"}::operator()", "}::_FUN", "}::__invoke"}) {
      ReplaceAll(name, call, "}");
    }
  }
  return name.empty() ? std::string(function) : name;
}

std::string UnqualifiedName(std::string_view function) {
  const std::string name = BareName(function);
  return name.substr(name.rfind(':') + 1);
}

std::string ReadableName(std::string_view function) {
  std::string name(function);
  for (const std::string_view noise : {"(anonymous namespace)::", "[abi:cxx11]"}) {
    ReplaceAll(name, noise, "");
  }
  if (!Contains(name, "std::")) return name;
  for (const std::string_view versioned : {"std::__cxx11::", "std::__1::", "std::__ndk1::"}) {
    ReplaceAll(name, versioned, "std::");
  }
  // Last argument first, since only a trailing one can be left out.
  for (const std::string_view argument :
       {", std::allocator<", ", std::char_traits<", ", std::less<", ", std::equal_to<",
        ", std::hash<", ", std::default_delete<"}) {
    DropDefaultArgument(name, argument);
  }
  for (const std::string_view type : {"string", "string_view", "ostream", "istream",
                                      "ostringstream", "istringstream", "stringstream"}) {
    ReplaceAll(name, std::string("std::basic_").append(type).append("<char>"),
               std::string("std::").append(type));
  }
  ReplaceAll(name, " >", ">");
  return name;
}

std::string ShortName(std::string_view name) {
  constexpr std::size_t kLongestArguments = 26;
  std::string text = ReadableName(name);
  for (std::size_t at = 0; (at = text.find("absl::", at)) != std::string::npos;) {
    at += sizeof("absl::") - 1;
    if (StartsWithAny(std::string_view(text).substr(at), {"lts_", "debian"}))
      text.erase(at, text.find("::", at) + 2 - at);
  }
  for (std::size_t at = 1; (at = text.find('<', at)) != std::string::npos; ++at) {
    const std::string_view before(text.data(), at);
    if (!IsWordCharacter(before.back()) || EndsWith(before, "operator")) continue;
    const std::size_t length = GroupLength(std::string_view(text).substr(at));
    if (length > kLongestArguments) text.replace(at, length, "<...>");
  }
  return text;
}

std::string_view FirstTemplateArgument(std::string_view name) {
  const std::size_t open = name.find('<');
  if (open == std::string_view::npos) return {};
  const std::string_view rest = name.substr(open + 1);
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != ',' && rest[end] != '>') {
    end += rest[end] == '<' || rest[end] == '(' ? GroupLength(rest.substr(end)) : 1;
  }
  return Trim(rest.substr(0, end));
}

}  // namespace leakgate::model
