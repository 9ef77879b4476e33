#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include <unistd.h>

#include <hydrazine/interface/Version.h>

#include "probe.h"

void say(const std::string& line) {
	const std::string text = line + "\n";
	for (size_t done = 0; done < text.size();) {
		const ssize_t count = write(STDOUT_FILENO, text.data() + done, text.size() - done);
		if (count < 0) std::exit(1);
		done += count;
	}
}

namespace {

struct Pipe : std::streambuf {
	explicit Pipe(std::string& text) { setg(&text[0], &text[0], &text[0] + text.size()); }
};

}  // namespace

void load(ir::Module& module, const std::string& text, const std::string& name) {
	std::string copy = text;
	Pipe pipe(copy);
	std::istream stream(&pipe);
	module.load(stream, name);
}

int main(int argc, char** argv) {
	// An assert names the command, and its time-stamped message is dropped.
	static char command[] = "ptx2sass";
	program_invocation_short_name = command;
	std::cout.setstate(std::ios::failbit);

	const std::string verb = argc > 1 ? argv[1] : "";
	if (verb == "version" && argc == 2) {
		say(hydrazine::Version().toString());
		return 0;
	}
	std::ifstream file(argc == 3 ? argv[2] : "");
	std::stringstream text;
	text << file.rdbuf();
	if (file && verb == "statements") {
		printStatements(text.str(), argv[2]);
	} else if (file && verb == "forms") {
		printForms(text.str(), argv[2]);
	} else if (file && verb == "core") {
		printCore(text.str(), argv[2]);
	} else if (file && verb == "listing") {
		printListing(text.str());
	} else {
		std::cerr << "usage: ptx-probe version | (statements|forms|core|listing) FILE\n";
		return 2;
	}
	return 0;
}
