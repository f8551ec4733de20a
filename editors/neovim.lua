-- For Neovim 0.11 or later: add these lines to init.lua.
vim.filetype.add({ extension = { rules = "ruleproof" } })
vim.lsp.config("ruleproof", { cmd = { "ruleproof", "lsp" }, filetypes = { "ruleproof" }, root_markers = { ".git" } })
vim.lsp.enable("ruleproof")
vim.api.nvim_create_autocmd("FileType", {
  pattern = "ruleproof",
  command = [[setlocal commentstring=#\ %s expandtab shiftwidth=2]],
})
