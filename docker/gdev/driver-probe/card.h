// Controls of the stand-in for libgdev.
#pragma once

#include <string>

// Chooses the card that queries describe: "gtx580" or "gtx680".
bool card_select(const std::string &model);

// Lets `skip` more calls of a kind (alloc, write, read, copy, launch, wait)
// succeed, then fails one.
void card_fail(const std::string &kind, int skip);
