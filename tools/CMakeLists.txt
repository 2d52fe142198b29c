# The command links every library that has been defined, so it comes last.
add_subdirectory(cli)
