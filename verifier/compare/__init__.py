"""Two readings or two versions of a game side by side, and a game beside its draft.

fingerprint   whether two pieces of logic are the same but for their wording
side          one version, seen only at its real choices
pairing       whether two versions agree at one moment, and which options belong together
search        the nearest moment at which they do not, or a proof that there is none
sampling      how often random games come to such a moment
difference    that moment in words
drafts        the sentences of a draft
tracing       which sentences the rules rest on
"""
