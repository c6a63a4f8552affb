// gemcut::coffee: a C syntax tree and its printer.
#pragma once

#include <gemcut/coffee/declarator.hpp>
#include <gemcut/coffee/devices.hpp>
#include <gemcut/coffee/expression.hpp>
#include <gemcut/coffee/names.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/coffee/statement.hpp>
