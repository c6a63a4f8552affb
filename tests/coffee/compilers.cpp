// Real compilers, as the judges of what coffee prints.
#include "coffee/compilers.hpp"

#include <filesystem>
#include <fstream>

#if GEMCUT_TEST_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif
#include <unistd.h>

#include <gemcut/backends/system.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gemcut::test {
namespace {

using Command = std::vector<std::string>;

const Command strict{"-Wall", "-Wextra", "-Wpedantic", "-Werror"};

std::string own_name() { return "coffee-" + std::to_string(getpid()); }

std::vector<Command> compilers(Language language, const Command& chosen) {
  const Command& flags = chosen.empty() ? strict : chosen;
  const bool is_c = language == Language::c;
  std::vector<Command> commands;
  for (const char* name : {is_c ? "gcc" : "g++", is_c ? "clang" : "clang++"}) {
    if (!is_installed(name)) continue;
    commands.push_back({name, "-x", is_c ? "c" : "c++", is_c ? "-std=c11" : "-std=c++17"});
    commands.back().append_range(flags);
  }
  REQUIRE(!commands.empty());
  return commands;
}

}  // namespace

bool is_installed(const std::string& program) {
  try {
    return backends::run_process({program, "--version"}).succeeded;
  } catch (const std::system_error&) {
    WARN(program << " is not installed, so it checks nothing");
    return false;
  }
}

void check_accepts(Command command, const Files& files) {
  const std::filesystem::path folder = empty_folder(own_name());
  for (const auto& [name, text] : files) {
    std::ofstream{folder / name} << text;
    if (!name.ends_with(".h")) command.push_back(folder / name);
  }
  const backends::Finished result = backends::run_process(command);
  INFO(command.front() << " says: " << result.output.substr(0, 3000));
  REQUIRE(result.succeeded);  // A failure leaves the files to be read.
  remove_all(folder);
}

void check_compiles(Language language, const std::string& source, const Command& flags) {
  for (Command& command : compilers(language, flags)) {
    command.emplace_back("-fsyntax-only");
    check_accepts(command, {{"source", source}});
  }
}

void check_prints(Language language, const Files& files, const std::string& expected,
                  const Command& flags) {
  const std::filesystem::path program = empty_folder(own_name() + "-built") / "program";
  for (Command& command : compilers(language, flags)) {
    CAPTURE(command.front());
    command.insert(command.end(), {"-fopenmp-simd", "-o", program});
    check_accepts(command, files);
    const backends::Finished result = backends::run_process({program});
    CHECK(result.succeeded);
    CHECK(result.output == expected);
  }
  remove_all(program.parent_path());
}

void check_opencl_builds([[maybe_unused]] const std::string& source) {
#if GEMCUT_TEST_OPENCL
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  REQUIRE(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS);
  REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  const cl_int status = clBuildProgram(program, 1, &device, "-Werror", nullptr, nullptr);
  std::string log(1 << 16, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
  clReleaseProgram(program);
  clReleaseContext(context);
  INFO(source << log.c_str());
  CHECK(status == CL_SUCCESS);
#else
  WARN("This build has no OpenCL");
#endif
}

}  // namespace gemcut::test
