add_executable(gemcut_demo_particles generate.cpp main.cpp)
target_link_libraries(gemcut_demo_particles PRIVATE gemcut::coffee ${CMAKE_DL_LIBS})
gemcut_warnings(gemcut_demo_particles)
# The time is spent in the generated code.
target_compile_options(gemcut_demo_particles PRIVATE -O0)

if(GEMCUT_TESTS)
  add_test(NAME "The particles follow their orbits and come back" COMMAND gemcut_demo_particles)
endif()
