find_package(Boost REQUIRED)

ackcheck_library(ackcheck_import)
target_link_libraries(ackcheck_import PUBLIC ackcheck_properties
                      PRIVATE ackcheck_traces Boost::headers Threads::Threads)

# The starting designs are data. They are built in, so that the command needs no other file.
file(GLOB clients CONFIGURE_DEPENDS clients/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${clients})
set(rows "")
foreach(client IN LISTS clients)
  cmake_path(GET client STEM name)
  file(READ ${client} text)
  string(APPEND rows "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT clients.inc CONTENT "@rows@" @ONLY)
target_include_directories(ackcheck_import PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

install(FILES ${PROJECT_SOURCE_DIR}/docs/design.schema.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/ackcheck)
