-- Uses the language server through Neovim's own commands. .ci/editors runs it in a copy of tests/lsp/tally.

local function await(what, holds)
  assert(vim.wait(120000, holds, 20), "never saw " .. what)
  io.stdout:write("ok neovim: ", what, "\n")
end

local function open(name)
  vim.cmd.edit(name)
  await("a server for " .. name, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "kite" }) == 1
  end)
end

-- Puts the cursor on the first match of a pattern, and gives its line and byte, from zero.
local function go(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
  return vim.fn.line(".") - 1, vim.fn.col(".") - 1
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

-- A closed file with a byte-order mark and CRLF, whose first line has a declaration after wide characters.
vim.fn.writefile({ '\u{feff}module EXTRA /* é😀 */ syntax KItem ::= "spare" [unused] endmodule\r' }, "extra.k")
vim.fn.writefile({ 'requires "extra.k"' }, "tally.k", "a")

open("parts/steps.k")
local steps = vim.api.nvim_get_current_buf()
vim.cmd([[%substitute/imports BOOL/& imports EXTRA]])
vim.cmd([[%substitute/^endmodule/  rule \/* 😀 *\/ spare => twise(1)\r&]])
await("an error at an unsaved misspelling", function()
  local found, line, column = vim.diagnostic.get(steps)[1], go("twise")
  return found ~= nil and found.lnum == line and found.col == column and found.end_col == column + 5
end)

go("twise")
vim.fn.cursor(0, vim.fn.col(".") + 3)
local cursor = vim.lsp.util.make_position_params(0, "utf-16")
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", cursor, 120000))
local twice = vim.iter(answer.result):find(function(item)
  return item.label == "twice"
end)
vim.lsp.util.apply_text_edits({ twice.textEdit }, steps, "utf-16")
vim.cmd([[%substitute/twicese/twice]])
await("the error go once it is completed", function()
  return #vim.diagnostic.get(steps) == 0
end)

await("a function highlighted", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(steps, go("twice(1)")) or {})[1]
  return token ~= nil and token.type == "function"
end)

go("Sum =>")
vim.lsp.buf.hover()
await("the inferred sort in a window", function()
  return vim.iter(vim.api.nvim_list_wins()):any(function(window)
    return text(vim.api.nvim_win_get_buf(window)):find("Sum:Int", 1, true) ~= nil
  end)
end)

local function listed(count, request)
  local items
  request({ on_list = function(list) items = list.items end })
  return function()
    return items ~= nil and #items == count
  end
end
go("twice(N)")
await("five references, one in a closed specification", listed(5, function(options)
  vim.lsp.buf.references(nil, options)
end))
await("an outline", listed(18, vim.lsp.buf.document_symbol))

go("spare")
vim.lsp.buf.rename("idle")
await("a rename in a closed file", function()
  local extra = vim.fn.bufnr("extra.k")
  return extra > 0
    and text(extra):find('::= "idle" [', 1, true) ~= nil
    and text(steps):find("*/ idle =>", 1, true) ~= nil
end)

go("plus")
vim.lsp.buf.definition()
await("a jump into Markdown", function()
  return vim.fn.expand("%:t") == "grammar.md" and vim.fn.expand("<cword>") == "plus"
end)
open("parts/grammar.md")
vim.cmd([[%substitute/"times"/"by"]])
await("an edit to Markdown break a rule in another file", function()
  return #vim.diagnostic.get(steps) == 1
end)
