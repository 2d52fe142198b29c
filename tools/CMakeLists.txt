add_subdirectory(review)
add_subdirectory(broker)
add_subdirectory(import)
add_subdirectory(fuzz)

# The command links every library that has been defined, so it comes last.
add_subdirectory(cli)
