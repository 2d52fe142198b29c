add_subdirectory(review)
add_subdirectory(broker)
add_subdirectory(import)
add_subdirectory(differential)
add_subdirectory(fuzz)
if(ACKCHECK_TESTS)
  add_subdirectory(pace)
endif()

# The command links every library that has been defined, so it comes last.
add_subdirectory(cli)
