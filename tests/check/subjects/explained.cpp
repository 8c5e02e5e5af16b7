// Leaks for explain_test.cpp: one cause in several tests and by several paths, and shared helpers.
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "product/conformance/expect.hpp"

namespace {

void* Obtain() { return std::calloc(1, 10); }
void Parse() { Use(Obtain()); }
void Read() { Parse(); }
void ReadHeader() { Read(); }
void ReadBody() { Read(); }
void Print() { std::free(Obtain()); }
void Sort() { std::free(Obtain()); }

TEST(OneCause, First) {
  ReadHeader();
  ReadBody();
}

TEST(OneCause, Second) { ReadBody(); }

TEST(Shared, Helper) {
  Print();
  Sort();
  Read();
}

TEST(TwoCauses, InOneBody) {
  Use(std::calloc(1, 1));
  Use(std::calloc(1, 2));
}

void Send(bool fails) {
  Use(std::calloc(1, 10));
  if (fails) throw std::runtime_error("refused");
}

TEST(TwoWays, ByReturnAndByException) {
  EXPECT_THROW(Send(true), std::runtime_error);
  Send(false);
}

TEST(TwoWays, Clean) {}

TEST(Secret, Leaks) { Use(strdup("hunter2")); }

struct Request {
  char* body;
};

void Finish(Request* request, bool frees_body) {
  if (frees_body) delete request->body;
  delete request;
}

TEST(Hot, LeaksLate) {
  for (int index = 0; index < 1000; ++index) Finish(new Request{new char}, index != 999);
}

}  // namespace
