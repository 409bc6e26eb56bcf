"""Lists, for each language but English, the words for a record's status and for its relation to another.

Each value is a regular expression in lower case. Where the successor comes before the verb, the pattern
takes it in. `§` stands for a reference to a record.
"""

from typing import Literal

Term = Literal[
    "proposed", "live", "rejected", "retired", "superseded", "amended", "supersedes", "amends", "partly",
    "part", "opening", "by", "not",
]  # fmt: skip
"""`part` names a piece of a record, and `not` denies a verb or doubts it.

`opening` may come before a status, as "this decision was" does, and `by` after it without being its object.
"""

_ZH_BY = r"(?:已[经經]?)?(?:被|由(?![于於]))[^。;；]{0,80}?"
_ZH_REPLACE = r"(?:取代|替代|代替|替[换換]|推翻)"
_ZH_AMEND = r"(?:修[订訂正改]|[补補]充|[扩擴]展)"
_JA_BY = r"(?:(?:(?:adr|[\d§])[^。はがを]{0,60}?)?(?:により|によって|で|に)[ 、]?(?:一部|部分的に)?)?"
_JA_REPLACE = r"(?:置き?換え?|差し?替え?|代替|上書き)"
_JA_AMEND = r"(?:改[訂定]|修正|拡張|補足)"
_JA_DONE = r"(?:済み?|(?:され|られ)(?:た|ました)?)?"
_KO_BY = r"(?:(?:(?:adr|[\d§])[^.은는을를]{0,60}?)?(?:에 의해|으?로) ?(?:일부 |부분 )?)?"
_KO_DONE = r"(?: ?(?:됨|완료|되었음|되었다))?"

_LANGUAGES: dict[str, dict[Term, str]] = {
    "Chinese": {
        "proposed": r"已?提[议議案出]中?|草[案稿]|待(?:定|[审審]核|[评評][审審]|批准|[确確][认認])"
        r"|(?:[讨討][论論]|[评評][审審]|[审審]核|[进進]行)中|未[开開]始",
        "live": r"已?(?:接受|接[纳納]|[采採][纳納用]|批准|核准|通[过過]|生效|[实實][施现現]|[确確][认認定])"
        r"|已(?:[决決]定|完成)|有效",
        "rejected": r"已?被?(?:拒[绝絕]|否[决決]|[驳駁]回|撤回|放[弃棄]|取消)|[不未][采採][纳納用]",
        "retired": r"已?被?(?:[废廢][弃棄止除]|[弃棄]用|作[废廢]|[过過][时時]|失效|撤[销銷]|[归歸][档檔])",
        "superseded": rf"{_ZH_BY}{_ZH_REPLACE}|已?被{_ZH_REPLACE}|已{_ZH_REPLACE}(?! ?(?:adr|§|\d+\b(?!-)))"
        r"|取代者|替代者",
        "amended": rf"{_ZH_BY}{_ZH_AMEND}|已{_ZH_AMEND}",
        "supersedes": rf"已?{_ZH_REPLACE}了?",
        "amends": rf"{_ZH_AMEND}了?",
        "partly": r"已?(?:部[分份]|局部)",
        "part": r"第 ?\w{1,3} ?[节節条條章点點项項]|方案 ?[a-z\d]\b|[条條]款|章[节節]",
        "opening": r"(?:[本此该該] ?(?:adr|[决決][策定]|文[档檔件]) ?)|[后後][来來]?|[现現](?=已)",
        "by": r"[于於]|[参參详詳]?[见見]",
        "not": r"[不未无無将將拟擬若]|可能|如果",
    },
    "Japanese": {
        "proposed": r"提案(?:中|済み?)?|下書き|ドラフト|保留中?|(?:検討|議論|レビュー|審議)中|承認待ち"
        r"|未着手|未決定?",
        "live": rf"(?:承認|採用|採択|受理|受け?入れ?|承諾|合意|決定|確定|実装){_JA_DONE}|有効",
        "rejected": rf"(?:却下|棄却|否決|拒否|不採用|不採択|取り?下げ|見送り|撤回){_JA_DONE}",
        "retired": rf"{_JA_BY}(?:廃止|廃棄|破棄|非推奨|失効|無効){_JA_DONE}",
        "superseded": rf"{_JA_BY}{_JA_REPLACE}(?:先|{_JA_DONE})|後継(?: adr)?",
        "amended": rf"{_JA_BY}{_JA_AMEND}{_JA_DONE}",
        "supersedes": rf"{_JA_REPLACE}(?:元|対象)"
        rf"|§[^§。]{{0,40}}を ?(?:一部|部分的に)?{_JA_REPLACE}(?:す?る|し?た|し?ます)?",
        "amends": rf"{_JA_AMEND}(?:元|対象)"
        rf"|§[^§。]{{0,40}}を ?(?:一部|部分的に)?{_JA_AMEND}(?:する|した|します)?",
        "partly": r"一部(?:のみ|[はがを])?|部分的に?",
        "part": r"[節章項]|案 ?[a-z\d]\b|決定 ?\d",
        "opening": r"(?:本|この) ?(?:adr|決定) ?は[、 ]?|(?:その後|現在は|後に)[、 ]?",
        "by": r"により",
        "not": r"なし|無し|ない|予定",
    },
    "Korean": {
        "proposed": rf"제안{_KO_DONE}|초안|보류{_KO_DONE}|(?:제안|검토|논의|진행) ?중",
        "live": rf"(?:승인|채택|수락|수용|확정|결정|적용|구현){_KO_DONE}",
        "rejected": rf"(?:거부|거절|기각|반려|철회){_KO_DONE}",
        "retired": rf"(?:폐기|폐지|사용 ?중단){_KO_DONE}",
        "superseded": rf"{_KO_BY}(?:대체|교체){_KO_DONE}(?! 대상| ?§)|대체됨",
        "amended": rf"{_KO_BY}(?:개정|수정|보완){_KO_DONE}(?! 대상| ?§)",
        "supersedes": r"대체(?: 대상|함)?|§[^§.]{0,40}[을를] (?:일부 |부분 )?대체(?:함|한다|합니다)?",
        "amends": r"개정 대상|§[^§.]{0,40}[을를] (?:일부 |부분 )?(?:개정|수정|보완)(?:함|한다|합니다)?",
        "partly": r"일부|부분(?:적으로)?",
        "part": r"\d ?[절장항]|섹션|옵션",
        "opening": r"(?:이|본) (?:adr|결정)[은는] |이후 ",
        "by": r"참[고조]",
        "not": r"없음|않|예정",
    },
    "French": {
        "proposed": r"propos(?:ée?|ition)|brouillon|projet|en (?:attente|cours|discussion|revue)"
        r"|à (?:valider|l.étude)",
        "live": r"(?:accept|adopt|approuv|valid|décid|act|implément|appliqu)ée?|accepte|acti(?:f|ve)"
        r"|en vigueur",
        "rejected": r"(?:rejet|refus|abandonn|annul|écart)ée?|non retenue?",
        "retired": r"(?:dépréci|retir|abrog|périm|archiv|révoqu)ée?|obsolète|cadu(?:c|que)",
        "superseded": r"(?:remplac|supplant|supers[eé]d)(?:ée?s?|ee?(?= par\b))",
        "amended": r"(?:amend|modifi|complét|révis|précis)ée?s?",
        "supersedes": r"(?:annule et )?remplace|supplante",
        "amends": r"amende|modifie|complète|révise|précise",
        "partly": r"partiellement|en partie|partielle?",
        "part": r"partie|paragraphe|volet|décisions? \d",
        "opening": r"(?:cet(?:te)? (?:adr|décision) (?:est|a été)|puis|désormais) ",
        "by": r"par|le(?= \d)|en|depuis|voir|au profit",
        "not": r"ne|pas|aucune?|sera|pourrait|si",
    },
    "German": {
        "proposed": r"vorgeschlagen|vorschlag|entwurf|offen|zurückgestellt"
        r"|in (?:arbeit|prüfung|diskussion|bearbeitung)",
        "live": r"akzeptiert|angenommen|beschlossen|entschieden|genehmigt|freigegeben|umgesetzt|gültig|aktiv",
        "rejected": r"abgelehnt|verworfen|zurückgezogen",
        "retired": r"veraltet|obsolet|überholt|aufgehoben|hinfällig|ungültig|widerrufen",
        # "Ersetzt ADR 3", with an object, is said by the successor.
        "superseded": r"(?:durch|von) [^;]{1,60}? (?:ersetzt|abgelöst)|abgelöst|überholt(?= durch)"
        r"|ersetzt(?!:? (?:teilweise )?+\[?(?!durch\b|von\b|am\b|seit\b|\d++[-.]\d)[\w§])",
        "amended": r"durch [^;]{1,60}? (?:geändert|ergänzt)"
        r"|(?:geändert|ergänzt|erweitert|präzisiert)(?= durch)",
        "supersedes": r"ersetzt|löst(?: ab)?",
        "amends": r"ändert|ergänzt|erweitert|präzisiert",
        "partly": r"teilweise|teils|in teilen|zum teil|teil(?=ersetzt|abgelöst)",
        "part": r"abschnitte?|punkte?|teile?|absatz|entscheidung(?:en)? \d",
        "opening": r"(?:diese[sr]? (?:adr|entscheidung) (?:ist|wurde)|später|inzwischen|vollständig) ",
        "by": r"durch|von|am|seit|siehe|zugunsten",
        "not": r"nicht|keine?n?|soll|könnte|falls|wenn|sobald",
    },
    "Spanish": {
        "proposed": r"propuest[oa]|borrador|pendiente|en (?:revisión|discusión|curso|progreso)",
        "live": r"(?:acepta|aproba|adopta|decidi|implementa)d[oa]|vigente|activ[oa]",
        "rejected": r"(?:rechaza|descarta|abandona|cancela)d[oa]",
        "retired": r"obsolet[oa]|(?:depreca|deroga|retira|revoca)d[oa]|en desuso",
        "superseded": r"(?:re?emplaza|sustitui|supera|supersedi)d[oa]s?",
        "amended": r"(?:enmenda|modifica|amplia|complementa)d[oa]s?",
        "supersedes": r"reemplaza|sustituye",
        "amends": r"enmienda|modifica|amplía|complementa",
        "partly": r"parcial(?:mente)?|en parte",
        "part": r"secci(?:ón|ones)|apartado|punto|opción|parte|decisión \d",
        "opening": r"(?:est[ae] (?:adr|decisión) (?:fue|ha sido)|luego|posteriormente) ",
        "by": r"por|el(?= \d)|desde|ver|véase",
        "not": r"no|ningun[oa]|será|podría|si",
    },
    "Portuguese": {
        "proposed": r"propost[oa]|rascunho|pendente|em (?:revisão|discussão|análise|andamento)",
        "live": r"aceit[oae]|(?:aprova|adota)d[oa]|ativ[oa]|em vigor",
        "rejected": r"(?:rejeita|recusa)d[oa]",
        "retired": r"(?:deprecia|descontinua|revoga)d[oa]",
        "superseded": r"(?:substitu[íi]|suplanta)d[oa]s?",
        "amended": r"(?:emenda|altera|estendi)d[oa]s?",
        "supersedes": r"substitui",
        "amends": r"emenda|altera|estende",
        "partly": r"em parte",
        "part": r"sec?ção|ponto|opção|decisão \d",
        "opening": r"(?:est[ae] (?:adr|decisão) foi|depois) ",
        "by": r"pel[oa]s?|em|veja",
        "not": r"não|nenhuma?|poderá",
    },
    "Italian": {
        "proposed": r"bozza|in (?:attesa|revisione|discussione|corso)",
        "live": r"(?:accetta|approva|adotta|implementa)t[oa]|attiv[oa]|decis[oa]|in vigore",
        "rejected": r"(?:rifiuta|respin|scarta|ritira|rigetta)t[oa]",
        "retired": r"(?:depreca|revoca)t[oa]|dismess[oa]",
        "superseded": r"(?:sostitui|supera|rimpiazza)t[oaie]",
        "amended": r"(?:emenda|modifica|integra)t[oaie]",
        "supersedes": r"sostituisce|rimpiazza",
        "amends": r"integra|estende",
        "partly": r"parzial(?:e|mente)|in parte",
        "part": r"sezion[ei]|opzione|decisione \d",
        "opening": r"(?:quest[ao] (?:adr|decisione) è stat[ao]|poi) ",
        "by": r"da(?:l|ll[ao]?)?|il(?= \d)|vedi",
        "not": r"non|nessun[oa]?|sarà|potrebbe",
    },
    "Dutch": {
        "proposed": r"voorgesteld|voorstel|concept|in (?:behandeling|overleg)",
        "live": r"geaccepteerd|aanvaard|aangenomen|goedgekeurd|besloten|vastgesteld|actief",
        "rejected": r"afgewezen|verworpen|afgekeurd|ingetrokken",
        "retired": r"verouderd|vervallen|achterhaald",
        "superseded": r"(?:door [^;]{1,60}? )?(?:vervangen|opgevolgd)",
        "amended": r"gewijzigd|aangevuld|aangepast",
        "supersedes": r"vervangt",
        "amends": r"wijzigt",
        "partly": r"gedeeltelijk|deels",
        "part": r"sectie|paragraaf|onderdeel|optie|punt",
        "opening": r"(?:(?:dit|deze) (?:adr|besluit|beslissing) is|inmiddels) ",
        "by": r"door|op|sinds|zie",
        "not": r"niet|geen|zal|indien",
    },
    "Russian": {
        "proposed": r"предложен(?:ие|[оа])?|черновик|проект|отложен[оа]?|на (?:рассмотрении|обсуждении)"
        r"|в работе",
        "live": r"(?:принят|утвержд[её]н|одобрен|согласован|реализован)[оа]?|действует|актуально",
        "rejected": r"(?:отклон[её]н|отвергнут|отозван)[оа]?",
        "retired": r"устарел[оа]?|устаревш(?:ий|ее)|отмен[её]н[оа]?|не ?актуально",
        "superseded": r"(?:замен[её]н|замещ[её]н|вытеснен)[оаы]?",
        "amended": r"(?:измен[её]н|дополнен|уточн[её]н)[оаы]?",
        "supersedes": r"заменяет|замещает|отменяет",
        "amends": r"изменяет|дополняет|уточняет",
        "partly": r"частично|в части",
        "part": r"раздел\w{0,2}|пункт\w{0,2}|вариант\w{0,2}",
        "opening": r"(?:это решение|позже|затем) ",
        "by": r"на|в|см|решением",
        "not": r"не|нет|будет|может|если",
    },
}


def foreign(term: Term) -> str:
    """Return a pattern for a term in all the languages."""
    return "|".join(words[term] for words in _LANGUAGES.values())
