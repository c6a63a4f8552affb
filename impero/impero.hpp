// gemcut::impero: schedules tensor algebra into a tree of loops, and transforms that tree.
#pragma once

#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/device/barriers.hpp>
#include <gemcut/impero/device/listing.hpp>
#include <gemcut/impero/device/offload.hpp>
#include <gemcut/impero/device/races.hpp>
#include <gemcut/impero/device/transfers.hpp>
#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/loops/batch.hpp>
#include <gemcut/impero/loops/block_rows.hpp>
#include <gemcut/impero/loops/collapse.hpp>
#include <gemcut/impero/loops/narrow.hpp>
#include <gemcut/impero/loops/threads.hpp>
#include <gemcut/impero/memory/linearise.hpp>
#include <gemcut/impero/memory/placement.hpp>
#include <gemcut/impero/memory/remove_unused.hpp>
#include <gemcut/impero/print.hpp>
#include <gemcut/impero/schedule/schedule.hpp>
#include <gemcut/impero/target.hpp>
#include <gemcut/impero/vector/legalise_vectors.hpp>
#include <gemcut/impero/vector/register_tile.hpp>
#include <gemcut/impero/vector/shift_loads.hpp>
#include <gemcut/impero/vector/unroll_and_jam.hpp>
#include <gemcut/impero/vector/vectorise.hpp>
#include <gemcut/impero/verify.hpp>
