# Only the tools use range-v3, so users of the library need not have it.
find_package(range-v3 REQUIRED)
link_libraries(range-v3::range-v3)

add_subdirectory(fix)
add_subdirectory(review)
add_subdirectory(conformance)
add_subdirectory(import)

# The command links every library that has been defined, so it comes after them.
add_subdirectory(cli)

# For those who work on ackcheck. Nothing of it is installed.
add_subdirectory(dev/differential)
add_subdirectory(dev/fuzz)
if(ACKCHECK_TESTS)
  add_subdirectory(dev/pace)
endif()
