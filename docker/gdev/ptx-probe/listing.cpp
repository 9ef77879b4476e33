// SASS instruction printing, apart from any translation.
#include <sstream>
#include <vector>

#include <ocelot/ir/interface/SASSKernel.h>

#include "probe.h"

using Instruction = ir::SASSInstruction;
using std::string;

namespace {

Instruction::Opcode opcodeOf(const string& mnemonic) {
	int opcode = Instruction::Vote;
	while (opcode >= 0 && Instruction::toString(Instruction::Opcode(opcode)) != mnemonic) opcode--;
	return Instruction::Opcode(opcode);
}

ir::SASSStatement statement(string word, std::istream& words) {
	ir::SASSStatement s(ir::SASSStatement::Instr);
	if (word[0] == '@') {
		s.instr.setPredicate(word.substr(1));
		words >> word;
	}
	std::istringstream parts(word);
	std::getline(parts, word, '.');
	s.instr.opcode = opcodeOf(word);
	while (std::getline(parts, word, '.')) s.instr.addModifier(word);
	while (words >> word) s.instr.addOperand(word);
	return s;
}

}  // namespace

void printListing(const string& text) {
	std::istringstream lines(text);
	string line;
	std::getline(lines, line);
	ir::Module module;
	load(module, ".address_size " + line + " .entry listing { ret; }", "listing");
	ir::SASSKernel sass(*module.getKernel("listing"));
	while (std::getline(lines, line)) {
		std::istringstream words(line);
		string word;
		if (!(words >> word)) continue;
		if (word.back() == ':') {
			sass.setLabel(word.substr(0, word.size() - 1));
		} else {
			sass.addStatement(statement(word, words));
		}
	}
	sass.assemble();
	say(sass.code());
}
