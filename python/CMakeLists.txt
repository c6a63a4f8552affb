nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS module.cpp bind_assembly.cpp bind_einsum.cpp
                    bind_interpreter.cpp bind_language.cpp)
target_link_libraries(_core PRIVATE gemcut::assembly)
target_compile_definitions(_core PRIVATE GEMCUT_VERSION="${PROJECT_VERSION}")
gemcut_warnings(_core)

# The build tree holds the whole package, so that tests run without installing it.
set(package "${CMAKE_CURRENT_BINARY_DIR}/gemcut")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/gemcut" gemcut/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/gemcut/${module}" "${package}/${module}" SYMBOLIC)
endforeach()

# Basix's library is beside its Python package in a wheel, and in the prefix's lib under conda.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}"
                                       INSTALL_RPATH "$ORIGIN/../basix/lib;$ORIGIN/../../..")
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION gemcut)
else()
  nanobind_add_stub(_core_stub MODULE _core OUTPUT "${package}/_core.pyi" PYTHON_PATH "${package}"
                    DEPENDS _core)
endif()
