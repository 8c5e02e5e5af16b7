# A program behaves the same with the hooks as without them.
set(checked subject_main leakgate::gtest)

leakgate_add_subject(calls TYPE OBJECT SOURCES calls_test.cpp LIBRARIES GTest::gtest)
leakgate_add_subject(calls_with_leakgate LIBRARIES calls ${checked})
leakgate_add_subject(calls_without_leakgate LIBRARIES calls GTest::gtest_main)
foreach(name calls_with_leakgate calls_without_leakgate)
  leakgate_name_test(${name} test)
  add_test(NAME ${test} COMMAND ${name})
  set_tests_properties(${test} PROPERTIES TIMEOUT 300)
endforeach()

leakgate_add_subject(transparency_library TYPE MODULE SOURCES library.cpp OPTIONS -O2)
leakgate_add_subject(transparency_subject SOURCES subject.cpp LIBRARIES ${checked} ${CMAKE_DL_LIBS}
  DEFINITIONS LEAKGATE_LIBRARY="$<TARGET_FILE:transparency_library>")

set(sized -fsized-deallocation $<$<CXX_COMPILER_ID:GNU>:-Wno-sized-deallocation>)
leakgate_add_subject(own_new_some SOURCES own_new.cpp LIBRARIES ${checked} OPTIONS ${sized})
leakgate_add_subject(own_new_all SOURCES own_new.cpp LIBRARIES ${checked} OPTIONS ${sized}
  DEFINITIONS LEAKGATE_ALL_FORMS)

leakgate_add_test(hard_conditions_test SOURCES hard_conditions_test.cpp
  SUBJECTS own_new_all own_new_some transparency_library transparency_subject)
