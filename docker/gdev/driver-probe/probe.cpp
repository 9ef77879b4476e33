// driver-probe FILE makes the calls that FILE lists through libucuda, and prints
// each with what reached the card and its CUresult. docs/driver.md has the list.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <sstream>
#include <unistd.h>
#include <vector>

extern "C" {
#include <cuda.h>
}

#include "card.h"

namespace {

using Words = std::vector<std::string>;

CUcontext context;
std::map<std::string, CUmodule> modules;
std::map<std::string, CUfunction> functions;
std::map<std::string, CUdeviceptr> pointers;
std::map<std::string, CUstream> streams;
std::map<std::string, CUevent> events;

long number(const std::string &word) { return std::stol(word, nullptr, 0); }

std::string unhex(const std::string &text) {
	std::string digits, bytes;
	for (char c : text)
		if (isxdigit(c))
			digits += c;
	for (size_t i = 0; i + 1 < digits.size(); i += 2)
		bytes += char(std::stoi(digits.substr(i, 2), nullptr, 16));
	return bytes;
}

// NAME, NAME+OFFSET or a number.
CUdeviceptr address(const std::string &word) {
	if (isdigit(word[0]))
		return number(word);
	size_t plus = word.find('+');
	return pointers.at(word.substr(0, plus)) + (plus == word.npos ? 0 : number(word.substr(plus + 1)));
}

// A module is stored in hexadecimal, because a suite's files are text.
bool read_module(const std::string &path, std::string &image) {
	std::ifstream file(path);
	image = unhex({std::istreambuf_iterator<char>(file), {}});
	return file.is_open();
}

CUresult load(const Words &w) {
	const char *path = "module.tmp";
	std::string image;
	if (read_module(w.at(2), image))
		std::ofstream(path, std::ios::binary) << image;
	CUresult result = cuModuleLoad(&modules[w.at(1)], path);
	unlink(path);
	return result;
}

CUresult load_data(const Words &w) {
	auto image = new std::string; // the module goes on pointing into it
	read_module(w.at(2), *image);
	return cuModuleLoadData(&modules[w.at(1)], image->c_str());
}

CUresult global(const Words &w) {
	unsigned size;
	CUdeviceptr &at = pointers[w.at(1)];
	CUresult result = cuModuleGetGlobal(&at, &size, modules.at(w.at(2)), w.at(3).c_str());
	if (!result)
		printf("  %u bytes at 0x%llx\n", size, (unsigned long long)at);
	return result;
}

// A last word "@NAME" names a stream.
CUstream take_stream(Words &w) {
	if (w.back()[0] != '@')
		return nullptr;
	CUstream stream = streams.at(w.back().substr(1));
	w.pop_back();
	return stream;
}

CUresult finish(CUresult result, CUstream stream) {
	return result || !stream ? result : cuStreamSynchronize(stream);
}

char *host_buffer(size_t size) {
	void *buffer = nullptr;
	cuMemAllocHost(&buffer, size + 1);
	return static_cast<char *>(buffer);
}

CUresult copy_in(Words w) {
	CUstream stream = take_stream(w);
	std::string bytes = unhex(w.at(2).substr(1));
	char *buffer = host_buffer(bytes.size());
	bytes.copy(buffer, bytes.size());
	return finish(cuMemcpyHtoDAsync(address(w.at(1)), buffer, bytes.size(), stream), stream);
}

CUresult copy_out(Words w) {
	CUstream stream = take_stream(w);
	size_t size = number(w.at(2));
	char *buffer = host_buffer(size);
	CUresult result = finish(cuMemcpyDtoHAsync(buffer, address(w.at(1)), size, stream), stream);
	if (!result) {
		printf("  got ");
		for (size_t i = 0; i < size; i++)
			printf("%02x", buffer[i] & 0xff);
		printf("\n");
	}
	return result;
}

CUresult launch(Words w) {
	CUstream stream = take_stream(w);
	int grid[3], block[3];
	if (sscanf(w.at(2).c_str(), "%d,%d,%d", grid, grid + 1, grid + 2) != 3 ||
	    sscanf(w.at(3).c_str(), "%d,%d,%d", block, block + 1, block + 2) != 3)
		throw std::invalid_argument("a size is X,Y,Z");
	Words values;
	for (size_t i = 5; i < w.size(); i++) {
		CUdeviceptr at = w[i][0] == '=' ? 0 : address(w[i]);
		values.push_back(w[i][0] == '=' ? unhex(w[i]) : std::string(reinterpret_cast<char *>(&at), 8));
	}
	std::vector<void *> params;
	for (auto &value : values)
		params.push_back(value.data());
	return finish(cuLaunchKernel(functions.at(w.at(1)), grid[0], grid[1], grid[2], block[0], block[1], block[2],
	                             number(w.at(4)), stream, params.data(), nullptr), stream);
}

// libucuda leaves the gaps between parameters as malloc returned them.
CUresult clear_params(const Words &w) {
	std::string zeros(number(w.at(2)), 0);
	return cuParamSetv(functions.at(w.at(1)), 0, zeros.data(), zeros.size());
}

CUresult open_card(const Words &w) {
	if (!card_select(w.at(1)))
		throw std::invalid_argument("no such card");
	CUresult result = cuInit(0);
	return result ? result : cuCtxCreate(&context, 0, 0);
}

CUresult record(const Words &w) {
	CUresult result = cuEventCreate(&events[w.at(1)], 0);
	return result ? result : cuEventRecord(events[w.at(1)], streams.at(w.at(2)));
}

const std::map<std::string, std::function<CUresult(const Words &)>> calls = {
	{"open", open_card},
	{"close", [](auto &) { return cuCtxDestroy(context); }},
	{"fail", [](auto &w) { return card_fail(w.at(1), number(w.at(2))), CUDA_SUCCESS; }},
	{"load", load},
	{"load-data", load_data},
	{"unload", [](auto &w) { return cuModuleUnload(modules.at(w.at(1))); }},
	{"function", [](auto &w) { return cuModuleGetFunction(&functions[w.at(1)], modules.at(w.at(2)), w.at(3).c_str()); }},
	{"global", global},
	{"alloc", [](auto &w) { return cuMemAlloc(&pointers[w.at(1)], number(w.at(2))); }},
	{"free", [](auto &w) { return cuMemFree(address(w.at(1))); }},
	{"write", copy_in},
	{"read", copy_out},
	{"copy", [](auto &w) { return cuMemcpyDtoD(address(w.at(1)), address(w.at(2)), number(w.at(3))); }},
	{"clear-params", clear_params},
	{"launch", launch},
	{"sync", [](auto &) { return cuCtxSynchronize(); }},
	{"stream", [](auto &w) { return cuStreamCreate(&streams[w.at(1)], 0); }},
	{"record", record},
	{"wait", [](auto &w) { return cuEventSynchronize(events.at(w.at(1))); }},
	{"after", [](auto &w) { return cuStreamWaitEvent(streams.at(w.at(1)), events.at(w.at(2)), 0); }},
};

} // namespace

int main(int argc, char **argv) {
	std::ifstream file(argc == 2 ? argv[1] : "");
	if (!file) {
		fprintf(stderr, "usage: driver-probe FILE\n");
		return 2;
	}
	setvbuf(stdout, nullptr, _IOLBF, 0); // keep the record up to a crash
	int count = 0;
	for (std::string line; count++, getline(file, line);) {
		std::istringstream text(line);
		Words words{std::istream_iterator<std::string>(text), {}};
		if (words.empty() || words[0][0] == '#')
			continue;
		for (size_t i = 0; i < words.size(); i++)
			printf("%s%c", words[i].c_str(), i + 1 < words.size() ? ' ' : '\n');
		try {
			printf("  result %d\n", calls.at(words[0])(words));
		} catch (const std::exception &e) {
			fprintf(stderr, "%s:%d: %s\n", argv[1], count, e.what());
			return 2;
		}
	}
}
