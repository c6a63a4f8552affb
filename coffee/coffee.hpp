// gemcut::coffee: a C syntax tree, its printer, and what a code generator does with them.
#pragma once

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/devices.hpp>
#include <gemcut/coffee/expression.hpp>
#include <gemcut/coffee/file_pair.hpp>
#include <gemcut/coffee/idioms.hpp>
#include <gemcut/coffee/layout.hpp>
#include <gemcut/coffee/names.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/record.hpp>
#include <gemcut/coffee/statement.hpp>
#include <gemcut/coffee/traversal.hpp>
