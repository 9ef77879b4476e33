// The core: blocks, register numbers, the control tree and the translation.
#include <ocelot/translator/interface/PTXToSASSTranslator.h>

#include "probe.h"

using Operand = ir::PTXOperand;
using Tree = analysis::ControlTree;
using std::string;
using std::to_string;

namespace {

string registers(const ir::PTXInstruction& in) {
	string line = "  " + ir::PTXInstruction::toString(in.opcode);
	const std::pair<const char*, const Operand&> operands[] = {
		{"guard", in.pg}, {"d", in.d}, {"q", in.pq}, {"a", in.a}, {"b", in.b}, {"c", in.c}};
	for (const auto& operand : operands) {
		const Operand& o = operand.second;
		const bool always = o.type == Operand::pred && o.condition == Operand::PT;
		if (o.isRegister() && o.array.empty() && !always) line += " " + string(operand.first) + "=" + to_string(o.reg);
	}
	return line;
}

void printBlocks(const ir::ControlFlowGraph& graph) {
	for (const ir::BasicBlock& block : graph) {
		say("block " + to_string(block.id));
		for (const ir::Instruction* in : block.instructions) say(registers(*static_cast<const ir::PTXInstruction*>(in)));
	}
	for (auto edge = graph.edges_begin(); edge != graph.edges_end(); ++edge) {
		const char* kind = edge->type == ir::BasicBlock::Edge::FallThrough ? " falls into " : " branches to ";
		say("edge " + to_string(edge->head->id) + kind + to_string(edge->tail->id));
	}
}

string shape(const Tree::Node* node) {
	if (node->rtype() == Tree::Inst) return to_string(static_cast<const Tree::InstNode*>(node)->bb()->id);
	string text = "(" + nameOf(node->rtype(), {"", "sequence", "if", "loop"});
	for (const Tree::Node* child : node->children()) text += " " + shape(child);
	return text + ")";
}

void printKernel(ir::PTXKernel& kernel) {
	say("kernel " + kernel.name);
	// Copying a kernel is the translator's first step, and checks the edges.
	const ir::SASSKernel copy(kernel);
	printBlocks(*kernel.cfg());
	Tree tree;
	tree.analyze(kernel);
	say("tree " + shape(tree.get_root_node()));
	auto* sass = static_cast<ir::SASSKernel*>(translator::PTXToSASSTranslator().translate(&kernel));
	sass->assemble();
	say(sass->code());
}

}  // namespace

void printCore(const string& text, const string& name) {
	ir::Module module;
	try {
		load(module, text, name);
	} catch (const std::exception&) {
		say("refused by the front end");
		return;
	}
	for (const auto& kernel : module.kernels()) printKernel(*kernel.second);
}
