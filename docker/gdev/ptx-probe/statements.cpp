// The front end: statements, one by one.
#include <cstdio>
#include <map>
#include <sstream>

#include "probe.h"

using Instruction = ir::PTXInstruction;
using Operand = ir::PTXOperand;
using Statement = ir::PTXStatement;
using std::string;
using std::to_string;

namespace {

string typeName(Operand::DataType type) { return Operand::toString(type); }

string lanes(unsigned count) { return count > 1 ? "v" + to_string(count) : ""; }

string number(const char* format, double value) {
	char text[32];
	std::snprintf(text, sizeof text, format, value);
	return value != value ? "nan" : text;
}

string faces(const Operand& o) {
	char bits[32];
	std::snprintf(bits, sizeof bits, "0x%llx", o.imm_uint);
	return "bits=" + string(bits) + " int=" + to_string(o.imm_int) + " single=" + number("%.9g", o.imm_single) +
	       " double=" + number("%.17g", o.imm_float);
}

string describe(const Operand& o) {
	string line = nameOf(o.addressMode,
	    {"register", "indirect", "immediate", "variable", "label", "special", "arguments", "function", "sink"});
	if (o.addressMode == Operand::Immediate) return line + " " + typeName(o.type) + " " + faces(o);
	if (o.addressMode == Operand::Label || o.addressMode == Operand::FunctionName) return joined(line, o.identifier);
	if (o.addressMode != Operand::ArgumentList) {
		line = joined(line + " " + typeName(o.type), lanes(o.vec));
		if (o.array.empty()) line = joined(line, o.addressMode == Operand::Special ? Operand::toString(o.special) : o.identifier);
		if (o.offset != 0) line += " offset=" + to_string(o.offset);
		if (o.addressMode == Operand::Register && o.type == Operand::pred) line = joined(line, nameOf(o.condition, {"", "negated", "always"}));
	}
	for (const Operand& element : o.array) line += " {" + describe(element) + "}";
	return line;
}

string qualifier(const Instruction& in, const string& kind) {
	if (kind == "space") return nameOf(in.addressSpace, {"", "const", "global", "local", "param", "shared", "", "generic"});
	if (kind == "compare") return nameOf(in.comparisonOperator, {"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
	if (kind == "barrier") return nameOf(in.barrierOperation, {"sync", "arrive", "red"});
	if (kind == "level") return nameOf(in.level, {"cta", "gl", "sys"});
	if (kind == "permute") return nameOf(in.permuteMode, {"", "f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
	if (kind == "shuffle") return nameOf(in.shuffleMode, {"up", "down", "bfly", "idx"});
	if (kind == "query") return nameOf(in.surfaceQuery, {"width", "height", "depth", "channel_data_type", "channel_order", "normalized_coords", "filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2"});
	if (kind == "format") return nameOf(in.formatMode, {"b", "p"});
	if (kind == "color") return nameOf(in.colorComponent, {"r", "g", "b", "a"});
	if (kind == "shiftamt") return in.addressSpace != 0 ? kind : "";
	if (kind == "atomic") return nameOf(in.atomicOperation, {"and", "or", "xor", "cas", "exch", "add", "inc", "dec", "min", "max"});
	if (kind == "reduction") return nameOf(in.reductionOperation, {"and", "xor", "or", "add", "inc", "dec", "min", "max"});
	if (kind == "boolean") return in.c.addressMode == Operand::Invalid ? "" : nameOf(in.booleanOperator, {"and", "or", "xor"});
	if (kind == "vote") return nameOf(in.vote, {"all", "any", "uni", "ballot"});
	if (kind == "class") return nameOf(in.floatingPointMode, {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
	if (kind == "geometry") return nameOf(in.geometry, {"", "1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
	if (kind == "nc") return in.cacheOperation == Instruction::Nc ? kind : "";
	if (kind == "clamp") return nameOf(in.clamp, {"trap", "clamp", "zero"});
	if (kind == "cc") return in.carry == Instruction::CC ? kind : "";
	if (kind == "tail") return in.tailCall ? kind : "";
	if (kind == "source") return "from-" + typeName(in.a.relaxedType);
	return in.uni ? kind : "";  // uni, volatile, full and to
}

// The kinds of qualifier that each opcode has.
const std::map<string, string> qualifiers = {
	{"add", "cc"}, {"addc", "cc"}, {"atom", "space atomic"}, {"bar", "barrier"}, {"bfind", "shiftamt"},
	{"bra", "uni"}, {"call", "uni tail"}, {"cvt", "source"}, {"cvta", "to space"}, {"div", "full"}, {"fma", "cc"},
	{"isspacep", "space"}, {"ld", "volatile space nc"}, {"ldu", "volatile space nc"}, {"mad", "cc"}, {"madc", "cc"},
	{"membar", "level"}, {"mov", "space"}, {"mul", "cc"}, {"prmt", "permute"}, {"red", "space reduction"},
	{"ret", "uni"}, {"set", "compare boolean"}, {"setp", "compare boolean"}, {"shfl", "shuffle"},
	{"st", "volatile space nc"}, {"sub", "cc"}, {"subc", "cc"}, {"suld", "format geometry clamp"}, {"suq", "query"},
	{"sured", "format reduction geometry clamp"}, {"sust", "format geometry clamp"}, {"testp", "class"},
	{"tex", "geometry"}, {"tld4", "color"}, {"txq", "query"}, {"vote", "vote"},
};

const std::pair<unsigned, const char*> modifiers[] = {
	{Instruction::approx, "approx"}, {Instruction::wide, "wide"}, {Instruction::hi, "hi"}, {Instruction::lo, "lo"},
	{Instruction::rn, "rn"}, {Instruction::rz, "rz"}, {Instruction::rm, "rm"}, {Instruction::rp, "rp"},
	{Instruction::rni, "rni"}, {Instruction::rzi, "rzi"}, {Instruction::rmi, "rmi"}, {Instruction::rpi, "rpi"},
	{Instruction::ftz, "ftz"}, {Instruction::sat, "sat"},
};

string describe(const Instruction& in) {
	const string opcode = Instruction::toString(in.opcode);
	string text = joined(opcode + " " + typeName(in.type), lanes(in.vec));
	for (const auto& modifier : modifiers) {
		if (in.modifier & modifier.first) text = joined(text, modifier.second);
	}
	std::istringstream kinds(qualifiers.count(opcode) ? qualifiers.at(opcode) : "");
	for (string kind; kinds >> kind;) text = joined(text, qualifier(in, kind));
	if (in.pg.condition != Operand::PT) text += "\n  guard " + describe(in.pg);
	const std::pair<const char*, const Operand&> operands[] = {{"d", in.d}, {"q", in.pq}, {"a", in.a}, {"b", in.b}, {"c", in.c}};
	for (const auto& operand : operands) {
		if (operand.second.addressMode != Operand::Invalid) text += "\n  " + string(operand.first) + " " + describe(operand.second);
	}
	return text;
}

string variable(const string& kind, const Statement& s) {
	string line = joined(kind + " " + s.name + " " + typeName(s.type), lanes(s.array.vec));
	for (unsigned length : s.array.stride) line += " [" + to_string(length) + "]";
	if (s.alignment != 1) line += " align=" + to_string(unsigned(s.alignment));
	if (!s.array.values.empty()) line += " values=" + to_string(s.array.values.size());
	return joined(line, s.attribute == Statement::Extern ? "extern" : "");
}

string describe(const Statement& s) {
	switch (s.directive) {
	case Statement::Instr: return describe(s.instruction);
	case Statement::Label: return "label " + s.name;
	case Statement::Const: return variable("const", s);
	case Statement::Global: return variable("global", s);
	case Statement::Local: return variable("local", s);
	case Statement::Param: return variable("param", s);
	case Statement::Shared: return variable("shared", s);
	case Statement::Reg: return variable("registers", s);
	case Statement::Texref: return "texture " + s.name;
	case Statement::Surfref: return "surface " + s.name;
	case Statement::Entry: return "entry " + s.name;
	case Statement::Func: return "func";
	case Statement::FunctionName: return "name " + s.name;
	case Statement::EndFuncDec: return "prototype";
	case Statement::StartScope: return "open";
	case Statement::EndScope: return "close";
	default: return "other";
	}
}

}  // namespace

void printStatements(const string& text, const string& name) {
	ir::Module module;
	load(module, text, name);
	for (const Statement& s : module.statements()) say(to_string(s.line) + ":" + to_string(s.column) + " " + describe(s));
}

void printForms(const string& text, const string& name) {
	std::istringstream lines(text);
	string head, line;
	while (std::getline(lines, line) && line != "// Each line alone:") head += line + " ";
	while (std::getline(lines, line) && line != "}") {
		say("> " + line);
		try {
			ir::Module module;
			load(module, head + "\n" + line + "\n}", name);
			for (const Statement& s : module.statements()) {
				if (s.line == 2) say(describe(s));
			}
		} catch (const std::exception& refusal) {
			const string message = refusal.what();
			say("refused: " + message.substr(message.find(" \n") + 2));
		}
	}
}
