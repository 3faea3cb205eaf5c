assay_library(word
  SOURCES behaviour.cpp characters.cpp code.cpp code_parser.cpp content.cpp data_type.cpp declarations.cpp
    dictionary.cpp directory.cpp evaluation.cpp field_reader.cpp inference.cpp initial_values.cpp keywords.cpp
    line.cpp listing.cpp marks.cpp mode_reader.cpp outline.cpp package.cpp page.cpp properties.cpp
    specification.cpp styles.cpp symbol_font.cpp template.cpp term.cpp term_translator.cpp translation.cpp
    troubles.cpp unread.cpp xml.cpp
  USES assay::requirements
  HIDES pugixml::pugixml PkgConfig::ZIP)
