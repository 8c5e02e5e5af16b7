# conformance.FRAMEWORK.LEVEL, for -O0 and -O2. These adopt leakgate by its header alone.
set(cases ${PROJECT_SOURCE_DIR}/../conformance)
add_library(native_plugin SHARED ${cases}/native_plugin.cpp)

foreach(level O0 O2)
  add_library(cases_${level} OBJECT
    ${cases}/native_test.cpp ${cases}/stale_test.cpp ${cases}/containers_test.cpp)
  target_compile_options(cases_${level} PRIVATE -${level} -include ${PROJECT_SOURCE_DIR}/shim.hpp)
  target_link_libraries(cases_${level} PUBLIC GTest::gmock)

  foreach(framework catch2_2 catch2_3 doctest boost_test)
    set(name conformance.${framework}.${level})
    string(REGEX REPLACE "_[23]$" "" adapter ${framework})
    string(TOUPPER WITH_${adapter} macro)
    add_executable(${name} $<TARGET_OBJECTS:cases_${level}> register_cases.cpp)
    add_dependencies(${name} native_plugin)
    target_compile_definitions(${name} PRIVATE ${macro})
    target_compile_options(${name} PRIVATE -${level})
    target_link_libraries(${name} PRIVATE
      leakgate::annotations leakgate::hooks GTest::gmock ${CMAKE_DL_LIBS}
      $<TARGET_NAME_IF_EXISTS:${framework}>)
    set_target_properties(${name} PROPERTIES BUILD_RPATH "$ORIGIN")
  endforeach()
endforeach()
