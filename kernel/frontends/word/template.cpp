#include "kernel/frontends/word/template.h"

#include <fmt/format.h>

#include "kernel/frontends/word/docx_builder.h"

namespace assay::word {
namespace {

void write_instructions(DocxBuilder& document) {
  document.append_paragraph("Title", "Requirements of a tank controller");
  document.append_paragraph(
      "Normal",
      "This is a template, and a model that assay can check as it stands. Write over the example, "
      "and copy a heading with "
      "its tables for each further mode or module. The shaded words are keywords. A cell that is "
      "not needed may stay empty.");
  document.append_paragraph(
      "Normal",
      "Conditions and code are written as in C, with no loops. Prose like this is not read, and neither is "
      "anything that is deleted, hidden or struck out. Tracked changes count as accepted.");
  document.append_paragraph("Code", "assay lint FILE.docx      reviews the requirements");
  document.append_paragraph("Code", "assay check FILE.docx     estimates how likely they are to hold");
  document.append_paragraph("Code", "assay import FILE.docx    shows how they are understood");
}

void write_dictionary(DocxBuilder& document) {
  document.append_paragraph("Heading1", "Data dictionary");
  document.append_paragraph(
      "Normal",
      "The types are bool, int, float and double. A variable is set by the code, an input is "
      "drawn from its range in "
      "every tick, and a constant never changes.");
  document.append_column_table(
      {13, 13, 9, 13, 7, 7, 38},
      {{"Name", "Kind", "Type", "Initial value", "Min", "Max", "Description"},
       {"state", "variable", "int", "0", "0", "2", "The code of the active mode"},
       {"IDLE", "constant", "int", "0", "", "", "The code of Idle"},
       {"FILLING", "constant", "int", "1", "", "", "The code of Filling"},
       {"RESTING", "constant", "int", "2", "", "", "The code of Resting"},
       {"demand", "input", "int", "", "0", "3", "Litres drawn from the tank in a tick"},
       {"level", "variable", "int", "60", "0", "100", "Litres in the tank"},
       {"pump", "variable", "bool", "false", "", "", "Whether the pump runs"},
       {"RATE", "constant", "int", "4", "", "", "Litres that the pump adds in a tick"},
       {"LOW", "constant", "int", "30", "", "", "Below this, the tank needs filling"},
       {"HIGH", "constant", "int", "80", "", "", "From this on, it is full enough"}});
}

void write_modes(DocxBuilder& document) {
  const auto mode = [&](std::string_view name, const std::vector<CellTexts>& form,
                        std::vector<CellTexts> transitions) {
    document.append_paragraph("Heading2", fmt::format("Mode Name: {}", name));
    document.append_key_value_table(form);
    document.append_paragraph("Heading3", "Transitions");
    transitions.insert(transitions.begin(), CellTexts{"Priority", "Condition", "Action", "Target"});
    document.append_column_table({13, 43, 29, 15}, transitions);
  };
  document.append_paragraph("Heading1", "Modes");
  document.append_paragraph(
      "Normal",
      "One mode is active at a time, and its guard must then hold. The first is the one whose "
      "guard the initial values "
      "satisfy. Its procedure runs once a period, and then a transition whose condition holds is "
      "taken, priority 1 first. "
      "With no target, that leads to the mode whose guard its action makes true.");
  mode("Idle",
       {{"Description", "The tank has enough in it."},
        {"Guard", "state == IDLE"},
        {"Initialisation", "pump = false;"},
        {"Period", "100 ms"},
        {"Procedure", "Call(M1);"}},
       {{"1", "level < LOW", "state = FILLING;", "Filling"}});
  mode("Filling",
       {{"Description", "The pump runs, for 2 s at most."},
        {"Guard", "state == FILLING"},
        {"Initialisation", "pump = true;"},
        {"Period", "100 ms"},
        {"Procedure", "Call(M1);\nCall(M2);"}},
       {{"1", "level >= HIGH", "state = IDLE;", "Idle"},
        {"2", "level < HIGH && after(2 s)", "state = RESTING;", "Resting"}});
  mode("Resting",
       {{"Description", "The pump cools down."},
        {"Guard", "state == RESTING"},
        {"Initialisation", "pump = false;"},
        {"Period", "100 ms"},
        {"Procedure", "Call(M1);"}},
       {{"1", "after(1 s)", "state = FILLING;", "Filling"}});
}

void write_modules(DocxBuilder& document) {
  document.append_paragraph("Heading1", "Modules");
  document.append_paragraph(
      "Normal",
      "A module is called by its ID or its name, and runs if its precondition holds. Its lists "
      "name all the variables "
      "and inputs that it reads, and all that it sets.");
  document.append_paragraph("Heading2", "Module Name: Drain");
  document.append_key_value_table(
      {{"ID", "M1"},
       {"Description", "The consumers take what they ask for, as long as there is any."},
       {"Precondition", ""},
       {"Inputs", "level, demand"},
       {"Outputs", "level"},
       {"Formula", "if (level >= demand) {\n  level = level - demand;\n} else {\n  level = 0;\n}"}});
  document.append_paragraph("Heading2", "Module Name: Fill");
  document.append_key_value_table(
      {{"ID", "M2"},
       {"Description", "The pump adds to the tank, which overflows at 100 litres."},
       {"Precondition", "pump"},
       {"Inputs", "level, pump"},
       {"Outputs", "level"},
       {"Formula", "level = min(level + RATE, 100);"}});
}

void write_properties(DocxBuilder& document) {
  document.append_paragraph("Heading1", "What must hold");
  document.append_paragraph(
      "Normal",
      "A requirement is a sentence, and a property is a temporal formula. Each may begin with its name.");
  document.append_key_value_table({{"Requirement", "never_dry: level > 0 holds for 20 s"},
                                   {"Requirement", "refills: eventually active(Filling) within 2 s"},
                                   {"Property", "needs_no_rest: G<=10 s !active(Resting)"}});
  document.append_paragraph("Normal", "");  // Word requires a paragraph after a table.
}

}  // namespace

std::string template_document() {
  DocxBuilder document;
  for (const auto write :
       {write_instructions, write_dictionary, write_modes, write_modules, write_properties})
    write(document);
  return document.finish();
}

}  // namespace assay::word
