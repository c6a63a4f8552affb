// The entry point, for installations of Catch2 2 that have no library with one.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
