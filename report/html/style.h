#pragma once

#include <string_view>

/// The style sheet that is embedded in every HTML page.
namespace assay::report {

inline constexpr std::string_view style = R"(
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; color: #24292f;
       background: white; }
h1 { font-size: 1.7rem; margin-bottom: .5rem; }
h1, h2, dd, summary, p, li { overflow-wrap: anywhere; }
h2 { font-size: 1.3rem; margin-top: 2.2rem; border-bottom: 1px solid #d8dee4; }
h3 { font-size: 1.05rem; margin: 1.6rem 0 .5rem; }
a { color: #0b62c4; }
nav a { margin-right: 1rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.2rem; margin: .6rem 0; }
dt, figcaption, footer, small { color: #57606a; }
dd { margin: 0; white-space: pre-wrap; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; margin: .4rem 0; }
th, td { padding: .2rem .9rem .2rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #eaeef2; }
th { border-bottom-color: #8c959f; }
pre { background: #f6f8fa; padding: .6rem .8rem; font-size: .82rem; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
.whole { white-space: nowrap; }
.graph figure svg { max-width: none; }
.trouble, .notice { border-left: 4px solid #d4a72c; background: #fff8e1; padding: .6rem .8rem; }
.source { counter-reset: line; }
.source i::before { counter-increment: line; content: counter(line); display: inline-block; width: 3.5em;
                    color: #6e7781; font-style: normal; }
.wide { overflow-x: auto; }
.good, .bad, .open { font-size: .82rem; padding: .05rem .45rem; border-radius: .6rem; white-space: nowrap; }
.good { background: #dafbe1; color: #116329; }
.bad { background: #ffebe9; color: #a40e26; }
.open { background: #fff1c2; color: #6c4400; }
figure { margin: 1rem 0 1.6rem; break-inside: avoid; }
figcaption, footer { font-size: .85rem; }
svg[viewBox] { max-width: 100%; height: auto; }
summary { cursor: pointer; }
details details { margin-left: 1rem; }
.tree, .tree ul { list-style: none; margin: 0; padding: 0; }
.tree ul { margin-left: .4rem; padding-left: 1.2rem; border-left: 2px solid #d8dee4; }
.tree li { margin: .5rem 0; }
.tree dl, .tree p { font-size: .88rem; margin: .15rem 0; }
footer { margin-top: 3rem; }
)";

}  // namespace assay::report
