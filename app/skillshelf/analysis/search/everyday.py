"""Words that come up in any conversation, and so say nothing of its subject."""

from functools import cache

from skillshelf.analysis.search.words import terms

_ENGLISH = """
    add answer ask begin bring build call change check choose close come continue copy create delete end explain find
    finish fix forget generate get give go guess happen help hold ignore keep know leave let like list look make mean
    meant move open pick plan print proceed put read remove rename repeat replace revert run said save say see send set
    show skip start stop summarize swap take tell think thought told touch try turn understand undo update wait went
    work write

    able about above actually after again ago ahead all almost already also always another around away back bad because
    before below best better between big both bottom broken done down each else enough even ever every exactly far few
    fine first good great here instead just last later least less little long longer many maybe more most much never new
    next nice now old once one only other out over own perfect pretty quite rather really right same second short
    shorter simple simply since small soon still sure then there third three through too top two under until very well
    while whole wrong yet

    hello hey hi hmm no nope not ok okay sorry thank thanks yeah yes

    approach case code day error example fail file folder function idea issue item kind line minute mistake moment name
    number option paragraph part place point problem project question reason result sentence step text time today
    tomorrow value variable version way week word

    am been being but did does doing had has he her him his may might must off she than they those was were where who
    why will aren couldn didn doesn don isn wasn won wouldn d ll m re s t ve
"""
_RUSSIAN = """
    вернуть верни добавить добавь запустить запусти исправить исправь найди найти написать напиши обновить обнови
    объясни открой отмени повтори погоди подожди покажи показать помоги помочь поменяй попробуй проверить продолжай
    работает сделай сделать создать создай удали убери

    был было вот всё где да давай другой ещё здесь зачем лучше можно нет ну опять отлично плохо пока почему привет раз
    сейчас снова спасибо стоп так там теперь только тут ты уже хорошо второй первый последний

    вариант код ошибка папка проект строка текст файл функция
"""
_CHINESE = """
    一下 一个 一次 不对 不是 不行 不要 为什么 什么 代码 你好 修改 再试 可以 好的 完成 帮我 怎么 文件 明白 是的 没有
    现在 等等 继续 试试 谢谢 还是 这个 这样 那个 重新 问题
"""
_WORDS = frozenset((_ENGLISH + _RUSSIAN + _CHINESE).split())


def is_everyday(word: str) -> bool:
    """Returns whether the word is a number, or a form of an everyday word."""
    if word.isdigit() or word in _WORDS:
        return True
    # Only the words that begin alike are stemmed, as stemming them all would slow every prompt.
    return not terms(word).isdisjoint(_terms_beginning_with(word[:2]))


@cache
def _terms_beginning_with(letters: str) -> frozenset[str]:
    alike = [word for word in _WORDS if word.startswith(letters)]
    return terms(" ".join(alike))
