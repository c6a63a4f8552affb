// gemcut::impero: schedules tensor algebra into a tree of loops, and transforms that tree.
#pragma once

#include <gemcut/impero/barriers.hpp>
#include <gemcut/impero/batch.hpp>
#include <gemcut/impero/block_rows.hpp>
#include <gemcut/impero/collapse.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/legalise_vectors.hpp>
#include <gemcut/impero/linearise.hpp>
#include <gemcut/impero/listing.hpp>
#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/narrow.hpp>
#include <gemcut/impero/offload.hpp>
#include <gemcut/impero/placement.hpp>
#include <gemcut/impero/print.hpp>
#include <gemcut/impero/races.hpp>
#include <gemcut/impero/register_tile.hpp>
#include <gemcut/impero/remove_unused.hpp>
#include <gemcut/impero/schedule.hpp>
#include <gemcut/impero/shift_loads.hpp>
#include <gemcut/impero/target.hpp>
#include <gemcut/impero/threads.hpp>
#include <gemcut/impero/transfers.hpp>
#include <gemcut/impero/unroll_and_jam.hpp>
#include <gemcut/impero/vectorise.hpp>
#include <gemcut/impero/verify.hpp>
