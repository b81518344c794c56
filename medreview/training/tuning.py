"""LoRA through TRL's trainer, which also saves and resumes, and shares the work among GPUs."""

import json
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import TrainerCallback
from trl import SFTConfig, SFTTrainer

from medreview.domain.errors import MedReviewError
from medreview.training.folder import TrainingFolder
from medreview.training.launching import report_progress
from medreview.training.loading import load_base
from medreview.training.messages import Messages


class _Reporter(TrainerCallback):  # type: ignore[misc]
    def on_step_end(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        if state.is_world_process_zero:
            report_progress("Training", state.global_step, state.max_steps)


def tune(folder: TrainingFolder) -> None:
    rank, arguments = folder.settings().rank, _arguments(folder)
    model, processor, messages = load_base(folder)
    trainer = SFTTrainer(
        model=model,
        args=arguments,
        train_dataset=_dataset(folder, messages),
        processing_class=processor,
        peft_config=LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules=_language_layers(model), task_type="CAUSAL_LM"
        ),
        callbacks=[_Reporter()],
    )
    step = folder.saved_step()
    trainer.train(resume_from_checkpoint=str(folder.checkpoints / f"checkpoint-{step}") if step else None)
    unfinished = folder.checkpoints / "adapter"
    trainer.save_model(str(unfinished))
    if trainer.is_world_process_zero():
        folder.note(steps=trainer.state.global_step)
        unfinished.rename(folder.adapter)


def _arguments(folder: TrainingFolder) -> Any:
    settings, has_gpu = folder.settings(), torch.accelerator.is_available()
    arguments = SFTConfig(
        output_dir=str(folder.checkpoints),
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=1,  # Samples differ in their number of pictures, and some have none.
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=0.05,
        max_length=None,  # Cutting a sample short would cut off its answer.
        bf16=settings.precision == "bfloat16",
        use_cpu=not has_gpu,
        activation_checkpointing=has_gpu,
        seed=settings.seed,
        save_steps=settings.save_every,
        save_total_limit=2,
        logging_steps=1,
        disable_tqdm=True,
        remove_unused_columns=False,
        report_to="none",
    )
    arguments.gradient_accumulation_steps, left_over = divmod(settings.batch, arguments.world_size)
    if left_over:
        raise MedReviewError(f"--batch must be a multiple of the number of GPUs, {arguments.world_size}.")
    return arguments


def _dataset(folder: TrainingFolder, messages: Messages) -> Any:
    """Pictures are read only when their step comes."""

    def columns(batch: dict[str, list[str]]) -> dict[str, list[Any]]:
        rows = [messages.of(json.loads(line)) for line in batch["line"]]
        return {name: [row[name] for row in rows] for name in rows[0]}

    lines = folder.examples.read_text(encoding="utf-8").splitlines()
    return Dataset.from_dict({"line": lines}).with_transform(columns)


def _language_layers(model: Any) -> list[str]:
    """The vision encoder and the output layer stay as they are."""
    layers = {each for each in model.get_decoder().modules() if isinstance(each, torch.nn.Linear)}
    layers.discard(model.get_output_embeddings())
    return [name for name, module in model.named_modules() if module in layers]
