gemcut_library(coffee
  declarator.cpp
  expression.cpp
  names.cpp
  print_expression.cpp
  print_statement.cpp
)
