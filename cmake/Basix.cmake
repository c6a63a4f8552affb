# Finds Basix, for gemcut's own build and for a project that finds gemcut.

# Sets `result` to the folders of those of some packages that Python_EXECUTABLE has.
function(gemcut_python_folders result)
  set(folders "")
  if(Python_EXECUTABLE)
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -c [[
import sys
from importlib.util import find_spec
specs = filter(None, map(find_spec, sys.argv[1:]))
print(*(spec.submodule_search_locations[0] for spec in specs), sep=";", end="")]] ${ARGN}
      OUTPUT_VARIABLE folders)
  endif()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

# Its arguments are where to look last.
macro(gemcut_find_basix)
  gemcut_python_folders(gemcut_basix_wheel basix)  # The wheel holds the CMake package.
  find_package(Basix 0.11 CONFIG QUIET HINTS ${gemcut_basix_wheel} PATHS ${ARGN})
  # The wheel brings its own BLAS, whose dependencies the loader finds but the linker does not.
  get_filename_component(gemcut_blas "${Basix_DIR}/../../../../fenics_basix.libs" ABSOLUTE)
  if(Basix_FOUND AND EXISTS "${gemcut_blas}")
    set_property(TARGET Basix::basix APPEND PROPERTY INTERFACE_LINK_OPTIONS
                 "-Wl,-rpath-link,${gemcut_blas}")
    # Clang since 18 puts a template's constraints in its symbol, and the wheel's symbols have none.
    set_property(TARGET Basix::basix APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
                 "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fclang-abi-compat=17>")
  endif()
endmacro()
