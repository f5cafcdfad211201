"""The click classes of every command. click itself keeps the last value of a repeated option."""

from collections import Counter

import click


def _has_one_value(parameter: click.Parameter) -> bool:
    if not isinstance(parameter, click.Option) or parameter.multiple:
        return False
    return not parameter.is_flag or bool(parameter.secondary_opts)


class Command(click.Command):
    """Rejects an option that is repeated but cannot accumulate its values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(filter(_has_one_value, parameters)).items():
            if count > 1 and not ctx.resilient_parsing:
                names = "/".join([max(option.opts, key=len), *option.secondary_opts])
                raise click.UsageError(f"{names} is given {count} times. Give it once.", ctx)
        return super().parse_args(ctx, args)


class Group(click.Group):
    command_class = Command
