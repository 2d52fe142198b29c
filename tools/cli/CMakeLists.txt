find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ackcheck ${sources})
ackcheck_target_defaults(ackcheck)
set_target_properties(ackcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
get_property(libraries GLOBAL PROPERTY ACKCHECK_LIBRARIES)
target_link_libraries(ackcheck PRIVATE ${libraries} CLI11::CLI11 fmt::fmt)
# Optimising CLI11 doubles the time to compile it, for no gain that anyone could feel.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS ACKCHECK_VERSION="${PROJECT_VERSION}")

target_compile_definitions(ackcheck PRIVATE XXH_INLINE_ALL)

install(TARGETS ackcheck)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
