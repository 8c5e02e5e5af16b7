# leakgate-junit.jar. It needs JUnit 5 to build. Each other adapter is left out if its jars are missing.
set(class_path "")

# Adds the jars to class_path and sets `found`, or says which one `what` lacks.
function(leakgate_find_jars what package)
  set(found OFF PARENT_SCOPE)
  foreach(name ${ARGN})
    find_file(LEAKGATE_JAR_${name} ${name}.jar PATHS /usr/share/java /usr/local/share/java
      PATH_SUFFIXES junit5 opentest4j apiguardian objectweb-asm)
    if(NOT LEAKGATE_JAR_${name})
      message(STATUS "leakgate: no ${name}.jar (Debian's ${package}), so ${what} is left out")
      return()
    endif()
    string(APPEND class_path ${LEAKGATE_JAR_${name}}:)
  endforeach()
  set(class_path ${class_path} PARENT_SCOPE)
  set(found ON PARENT_SCOPE)
endfunction()

leakgate_find_jars(leakgate-junit.jar junit5 junit-jupiter-api junit-platform-commons
  junit-platform-engine junit-platform-launcher opentest4j apiguardian-api)
if(NOT found)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS leakgate/junit/*.java)

leakgate_find_jars("the check of JUnit 3 and 4" junit4 junit4)
if(NOT found)
  list(FILTER sources EXCLUDE REGEX "/Junit[34]Hooks.java$")
endif()
leakgate_find_jars("the check of TestNG" testng testng)
if(NOT found)
  list(FILTER sources EXCLUDE REGEX "/TestNgHooks.java$")
endif()

# ASM and its one user lie in a folder of their own in the jar, off the class path, so that they
# cannot clash with a project's copy of ASM.
set(javac ${Java_JAVAC_EXECUTABLE} --release 8 -nowarn -g)
set(rewriter ${CMAKE_CURRENT_SOURCE_DIR}/leakgate/rewriter/Rewriter.java)
set(add_rewriter "")
leakgate_find_jars("the check of JUnit 3, JUnit 4 and TestNG" libasm-java asm)
if(found)
  set(hidden classes/META-INF/leakgate)
  set(add_rewriter
    COMMAND ${CMAKE_COMMAND} -E make_directory ${hidden}
    COMMAND ${CMAKE_COMMAND} -E chdir ${hidden} ${CMAKE_COMMAND} -E tar xf ${LEAKGATE_JAR_asm} org
    COMMAND ${javac} -cp ${LEAKGATE_JAR_asm} -d ${hidden} ${rewriter})
  find_file(LEAKGATE_ASM_LICENCE copyright PATHS /usr/share/doc/libasm-java NO_DEFAULT_PATH)
  if(LEAKGATE_ASM_LICENCE)
    list(APPEND add_rewriter
      COMMAND ${CMAKE_COMMAND} -E copy ${LEAKGATE_ASM_LICENCE} ${hidden}/ASM-LICENSE)
  endif()
endif()

file(GLOB services CONFIGURE_DEPENDS META-INF/services/*)
set(jar ${PROJECT_BINARY_DIR}/share/java/leakgate-junit.jar)
add_custom_command(OUTPUT ${jar}
  DEPENDS ${sources} ${rewriter} ${services}
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/share/java
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/META-INF classes/META-INF
  COMMAND ${javac} -cp ${class_path}classes -d classes ${sources}
  ${add_rewriter}
  COMMAND ${Java_JAR_EXECUTABLE} cf ${jar} -C classes .
  VERBATIM)
add_custom_target(leakgate_junit ALL DEPENDS ${jar})
if(LEAKGATE_INSTALL)
  install(FILES ${jar} DESTINATION ${CMAKE_INSTALL_DATADIR}/java)
endif()
