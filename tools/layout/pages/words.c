#include "pages/content.h"

#include <string.h>

static const struct {
    const char *english, *japanese;
} words[] = {
    {"struct", "構造体"},
    {"union", "共用体"},
    {"enum", "列挙型"},
    {"Kind", "種類"},
    {"Header", "ヘッダー"},
    {"Namespace", "名前空間"},
    {"Also named", "別名"},
    {"Target", "ターゲット"},
    {"Targets", "ターゲット"},
    {"Size", "サイズ"},
    {"Alignment", "アラインメント"},
    {"Padding", "パディング"},
    {"Offset", "オフセット"},
    {"Field", "フィールド"},
    {"Fields", "フィールド"},
    {"Type", "型"},
    {"Name", "名前"},
    {"Value", "値"},
    {"Values", "値"},
    {"Description", "説明"},
    {"Definitions", "定義"},
    {"Byte map", "バイトマップ"},
    {"Used by", "この型を使う型"},
    {"padding", "パディング"},
    {"anonymous", "無名"},
    {"unnamed", "無名"},
    {"byte", "バイト"},
    {"bytes", "バイト"},
    {"bit", "ビット"},
    {"bits", "ビット"},
    {"or", "または"},
    {"Documentation", "ドキュメント"},
    {"Microsoft's documentation", "Microsoft のドキュメント"},
    {"Search Microsoft Learn", "Microsoft Learn で検索"},
    {BYTES_NOTE, "オフセットとサイズの単位はバイトです。"},
    {BITS_NOTE, "ビットフィールドのオフセットは「バイト:ビット」で、最下位ビットから数えます。"},
    {"Struct reference", "構造体リファレンス"},
    {"The layout of each type on every target, with definitions to copy.",
     "各ターゲットでの型のレイアウトと、コピーして使える定義の一覧です。"},
    {"Headers", "ヘッダー"},
    {"Structs and unions", "構造体と共用体"},
    {"Enums", "列挙型"},
    {"Skip to the content", "本文へ移動"},
    {"Search types and fields", "型やフィールドを検索"},
    {"Nothing matches.", "見つかりません。"},
    {"Matches", "該当件数"},
    {"Copy", "コピー"},
    {"Copied", "コピーしました"},
    {"Selected: copy it with your keyboard", "選択しました。キーボードでコピーしてください"},
    {"Made by Directrix from the headers, as Clang lays them out.",
     "Clang が計算したレイアウトをもとに、Directrix がヘッダーから生成しました。"},
};

const char *pages_word(enum locale locale, const char *english)
{
    for (size_t i = 0; locale == LOCALE_JA && i < COUNT_OF(words); i++) {
        if (strcmp(words[i].english, english) == 0)
            return words[i].japanese;
    }
    return english;
}
