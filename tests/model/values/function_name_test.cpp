#include "model/values/function_name.hpp"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace leakgate::model {
namespace {

using Names = std::vector<std::string>;

TEST(BareName, IsTheSameForEverySpelling) {
  const std::vector<std::pair<std::string, Names>> spellings = {
      {"ns::Box::Put",
       {"ns::Box::Put", "void ns::Box<int>::Put<char>(char) const [clone .cold]",
        "std::map<int, long> const& ns::Box<(Mode)1>::Put[abi:cxx11]<void (*)(int)>(int) &&",
        "non-virtual thunk to ns::(anonymous namespace)::Box::Put()",
        "decltype (({parm#1}->size)()) ns::Box<((1)>(2))>::Put<Item>(Item*)"}},
      {"Run::{lambda}",
       {"Run()::{lambda(int)#2}::operator()(int) const", "Run()::$_0::operator()(int) const",
        "Run() const::'lambda0'(int)::operator()(int) const", "Run()::{lambda()#1}::_FUN()",
        "auto Run()::{lambda(auto:1)#1}::operator()<int>(int) const", "Run()::$_3::__invoke()"}},
      {"copy", {"copy.constprop.0.isra.0", "copy.cold", "copy.llvm.123", "copy@@LIB_1", ".copy"}},
      {"Make", {"char* (anonymous namespace)::Make<char>()", "unsigned long Make<int>()"}},
      {"operator<<", {"std::ostream& operator<< <int>(std::ostream&, Box<int> const&)"}},
      {"Box::operator<", {"Box<int>::operator<(Box<int> const&) const"}},
      {"Box::operator()", {"Box::operator()(int)"}},
      {"Box::operator new[]", {"Box::operator new[](unsigned long)"}},
      {"Box::~Box", {"Box<int>::~Box()"}},
      {"std::vector::push_back", {"std::__1::vector<int>::push_back[abi:v15](int&&)"}}};
  for (const auto& [bare, names] : spellings) {
    for (const std::string& name : names) EXPECT_EQ(BareName(name), bare) << name;
  }
}

TEST(ReadableName, DropsWhatNobodyWrote) {
  const std::string text =
      "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
  EXPECT_EQ(ReadableName("(anonymous namespace)::Encrypt[abi:cxx11](" + text + " const&)"),
            "Encrypt(std::string const&)");
  EXPECT_EQ(ReadableName("Sum(std::map<" + text + ", int, std::less<" + text +
                         " >, std::allocator<std::pair<" + text + " const, int> > >&)"),
            "Sum(std::map<std::string, int>&)");
  EXPECT_EQ(ReadableName("Fill(int, std::allocator<int>)"), "Fill(int, std::allocator<int>)");
}

}  // namespace
}  // namespace leakgate::model
