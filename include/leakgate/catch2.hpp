// leakgate for Catch2, versions 2 and 3. Include it after Catch2 in one source file or more. With
// version 2, that is the file that defines CATCH_CONFIG_MAIN or CATCH_CONFIG_RUNNER.
#pragma once

#ifdef CATCH_INTERNAL_LINEINFO
#elif __has_include(<catch_amalgamated.hpp>)
#include <catch_amalgamated.hpp>
#elif __has_include(<catch.hpp>)
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <catch.hpp>
#elif __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <catch2/catch.hpp>
#endif

#if !defined(CATCH_VERSION_MAJOR) || \
    (CATCH_VERSION_MAJOR >= 3 && !defined(CATCH_AMALGAMATED_HPP_INCLUDED))
#include <catch2/catch_test_case_info.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_version_macros.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <catch2/interfaces/catch_interfaces_config.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

#include <leakgate/frameworks/catch2_results.hpp>
// After the line above, which chooses how the assertions fail.
#include <leakgate/annotations.hpp>
#include <leakgate/assertions.hpp>

#if CATCH_VERSION_MAJOR >= 3 || defined(CATCH_CONFIG_EXTERNAL_INTERFACES)
#include <leakgate/frameworks/catch2_listener.hpp>
#else
#error \
    "With Catch2 2, include this where CATCH_CONFIG_MAIN or CATCH_CONFIG_EXTERNAL_INTERFACES is set"
#endif
