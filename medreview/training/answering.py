"""Asks the base model, or the tuned one, the test set. Each process takes its share."""

import torch
from accelerate import PartialState
from peft import PeftModel

from medreview.training.folder import Model, TrainingFolder, read_examples
from medreview.training.launching import report_progress
from medreview.training.loading import load_base


def answer(folder: TrainingFolder, which: Model) -> None:
    state, most = PartialState(cpu=not torch.accelerator.is_available()), folder.settings().max_tokens
    model, processor, messages = load_base(folder)
    if which == "tuned":
        model = PeftModel.from_pretrained(model, folder.adapter, torch_device="cpu")
    model.to(state.device).eval()
    answered = folder.replies(which)
    share = read_examples(folder.questions)[state.process_index :: state.num_processes]
    for done, question in enumerate(share):
        if question["number"] in answered:
            continue
        report_progress(f"Asking the {which} model", done, len(share))
        row = messages.of(question)
        text = processor.apply_chat_template(row["prompt"], add_generation_prompt=True, tokenize=False)
        images = [row["images"]] if row["images"] else None
        given = processor(text=[text], images=images, add_special_tokens=False, return_tensors="pt")
        # One token more than is allowed tells a reply that was cut off from one that just fits.
        tokens = model.generate(**given.to(state.device), max_new_tokens=most + 1, do_sample=False)
        new = tokens[0, given["input_ids"].shape[1] :]
        reply = processor.decode(new, skip_special_tokens=True).strip()
        folder.add_reply(
            which,
            state.process_index,
            {"number": question["number"], "text": reply, "is_cut": len(new) > most},
        )
