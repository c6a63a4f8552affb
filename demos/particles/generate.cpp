// Particles on a line, in a field that is interpolated from a grid and grows with time.
#include "generate.hpp"

using namespace gemcut::coffee;

namespace {

const Expr p = Name{"p"}, field = Name{"field"}, dt = Name{"dt"}, step = Name{"step"};

Declarator real(const char* name) { return Value{"double", name}; }
Declarator field_parameter() { return Restrict{Pointer{Const{real("field")}}}; }

/// Drift, kick, drift. With the opposite `dt`, the same step undoes itself.
Statement kernel() {
  const Expr x = Arrow{p, "x"}, v = Arrow{p, "v"};
  const Expr cell = Name{"cell"}, left = Name{"left"}, right = Name{"right"};
  const Statement drift = Assign{x, 0.5 * dt * v, Infix::add};
  const Expr force = (1 + 1e-4 * step) * (left + (x + reach - cell) * (right - left));
  const FunctionDeclaration head{
      Value{"void", "advance"},
      {Pointer{Value{"Particle", "p"}}, field_parameter(), Value{"int", "step"}, real("dt")}};
  return FunctionBody{Static{Inline{head}},
                      {drift, Comment{"Gather the field at both ends of the particle's cell."},
                       Initializer{Const{Value{"int", "cell"}}, Cast{Value{"int"}, x + reach}},
                       Initializer{Const{real("left")}, field[cell]},
                       Initializer{Const{real("right")}, field[cell + 1]},
                       Assign{v, dt * Arrow{p, "charge"} * force, Infix::add}, drift}};
}

Statement clock_function() {
  const Name time{"time"};
  return FunctionBody{Static{FunctionDeclaration{real("now"), {}}},
                      {Value{"struct timespec", "time"},
                       Call{"timespec_get", {Unary{Prefix::address, time}, Name{"TIME_UTC"}}},
                       Return{Member{time, "tv_sec"} + 1e-9 * Member{time, "tv_nsec"}}}};
}

Statement time_loop(bool is_forward) {
  const Expr steps = Name{"steps"}, now = Call{"now", {}};
  const Expr particle = Unary{Prefix::address, Subscript{Name{"particles"}, Name{"i"}}};
  const Statement sweep =
      count_up(Value{"int", "i"}, 0, Name{"count"},
               {Call{"advance", {particle, field, step, is_forward ? dt : -dt}}});
  const Value counter{"int", "step"};
  const FunctionDeclaration head{
      real(is_forward ? "forward" : "backward"),
      {Restrict{Pointer{Value{"Particle", "particles"}}}, Value{"int", "count"}, field_parameter(),
       Value{"int", "steps"}, real("dt")}};
  return FunctionBody{head,
                      {Initializer{Const{real("start")}, now},
                       is_forward ? count_up(counter, 0, steps, {sweep})
                                  : count_down(counter, steps - 1, 0, {sweep}),
                       Return{now - Name{"start"}}}};
}

}  // namespace

Module particle_module() {
  const Struct particle{
      .name = "", .fields = {Value{"float", "charge"}, real("x"), real("v")}, .alias = "Particle"};
  return {{Include{"time.h"}, Line{}, particle, Line{}, kernel(), Line{}, clock_function(), Line{},
           time_loop(true), Line{}, time_loop(false)}};
}
