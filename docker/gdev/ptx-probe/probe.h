// ptx-probe prints what libocelot makes of a file, in the formats that
// docs/ptx2sass.md describes. port/internal/suite/translator prints the same of the port.
#pragma once

#include <initializer_list>
#include <string>

#include <ocelot/ir/interface/Module.h>

// say writes a line at once, so that it survives an abort.
void say(const std::string& line);

// load parses text as a pipe would deliver it: a refusal then quotes no source.
void load(ir::Module& module, const std::string& text, const std::string& name);

void printStatements(const std::string& text, const std::string& name);
void printForms(const std::string& text, const std::string& name);
void printCore(const std::string& text, const std::string& name);
void printListing(const std::string& text);

// nameOf returns a value's name, or "" if it has none.
inline std::string nameOf(unsigned value, std::initializer_list<const char*> names) {
	return value < names.size() ? names.begin()[value] : "";
}

// joined appends a word, unless it is empty.
inline std::string joined(const std::string& line, const std::string& word) {
	return word.empty() ? line : line + " " + word;
}
