// Prints how many leak rules a suppression file holds.

#include <exception>
#include <iostream>

#include "formats/inputs/suppression_reader.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: count_suppressions FILE\n";
    return 2;
  }
  try {
    std::cout << leakgate::formats::ReadSuppressions(argv[1]).size() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 0;
}
