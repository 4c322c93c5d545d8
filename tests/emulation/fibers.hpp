// Runs the members of a group as fibers on one host thread. Each runs as far ahead as the barriers let it, in an order
// that changes from run to run, so a missing barrier gives a wrong result rather than a rare race.
#pragma once

#include <cstdint>
#include <functional>

namespace test::fibers {

// Rethrows the first exception of a member, and throws if the members wait for each other forever.
void run(std::uint32_t members, const std::function<void()>& body);

std::uint32_t rank();
std::uint32_t size();
void barrier();
// Among the members of the caller's warp.
std::uint32_t shuffle(std::uint32_t word, std::uint32_t source);

}  // namespace test::fibers
